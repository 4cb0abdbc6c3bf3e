#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// Which clusters there are, and the tables that each has. Like all DDL, creating or dropping them commits any open
/// transaction.
namespace tally::storage {

/// The clusters that are not deleted, by name.
std::vector<ClusterName> live_clusters(Connection& db);

/// Creates a cluster's missing tables, in the shape of the database's other tables, and its view if views are wanted.
void create_cluster_tables(Connection& db, const ClusterName& cluster);

/// Drops all that `create_cluster_tables` makes.
void drop_cluster_tables(Connection& db, const ClusterName& cluster);

}  // namespace tally::storage
