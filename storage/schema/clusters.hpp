#pragma once

#include "storage/change.hpp"
#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// Which clusters there are, and the tables that each has. Like all DDL, creating or dropping them commits any open
/// transaction.
namespace tally::storage {

/// The clusters that are not deleted, by name.
std::vector<ClusterName> live_clusters(Connection& db);

/// The deleted ones too. Like `live_clusters`, it leaves out a name that cannot be part of a table's.
std::vector<ClusterName> all_clusters(Connection& db);

/// Creates a cluster's missing tables, in the shape of the database's other tables, and its view if views are wanted.
void create_cluster_tables(Connection& db, const ClusterName& cluster);

/// For a change that removes a cluster: once it is committed, drops all that `create_cluster_tables` makes, unless the
/// cluster's row, an association or a job has been kept.
void drop_cluster_tables_after(Change& change, const ClusterName& cluster);

/// Makes up for such drops that failed or were interrupted.
void drop_forgotten_clusters(Connection& db);

/// Does that, and makes up for views that could not be made or dropped.
void tidy_clusters(Connection& db);

}  // namespace tally::storage
