#pragma once

#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

std::vector<Cluster> list_clusters(Connection& db, const ClusterQuery& query);

/// What a cluster's record holds in place of a root association that is missing or hidden.
Association no_root_association();

/// Their tables must exist: see create_cluster_tables. A cluster gets the id it asks for, if that is free.
void add_clusters(Edit& edit, const std::vector<Cluster>& clusters);

Strings modify_clusters(Edit& edit, const ClusterQuery& query, const Cluster& changes);

/// With their associations and wckeys. If nothing of a cluster is kept, its tables are dropped after the commit.
Strings remove_clusters(Edit& edit, const ClusterQuery& query);

}  // namespace tally::storage::admin
