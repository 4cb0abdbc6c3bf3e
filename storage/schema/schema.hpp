#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/column_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage {

/// The value in convert_version_table since Slurm 24.11.
inline constexpr int schema_version = 16;

/// The database holds a schema that we cannot serve. Nothing was changed.
class SchemaError : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Creates the database named in `login` if it does not exist.
void create_database(const Login& login);

/// The version stored by the daemon that made the database; none if it has no tables yet.
std::optional<int> stored_schema_version(Connection& db);

/// Whether a cluster has ever been added, or anything else changed by hand.
bool holds_history(Connection& db);

/// The releases that have a schema, such as `25.05/25.11`.
std::string_view name_of(Schema schema);

/// The columns that a schema lacks, such as `job_table.sluid`.
std::vector<std::string> fields_dropped(Schema schema);

/// The database's schema, which is the newest if it is empty. Throws SchemaError if we do not serve it. It only reads,
/// but it reads the definition of every table.
Schema check_schema(Connection& db);

/// The columns that statements on a cluster's tables may name. Cheap enough for each request; it follows an upgrade
/// within a second.
Schema schema_of(Connection& db, const ClusterName& cluster);

/// Checks the schema, then creates whichever tables and built-in rows are missing. What exists is left as it is.
/// `default_qos` are the names in `DefaultQOS`; their ids are returned, or that of "normal" if there are none.
std::vector<u32> prepare_schema(Connection& db, const std::vector<std::string>& default_qos);

/// Creates a cluster's view, and its missing tables in the database's schema.
/// Like all DDL, this commits any open transaction.
void create_cluster_tables(Connection& db, const ClusterName& cluster);

/// Drops all that `create_cluster_tables` makes.
void drop_cluster_tables(Connection& db, const ClusterName& cluster);

/// The clusters that are not deleted, by name.
std::vector<ClusterName> live_clusters(Connection& db);

}  // namespace tally::storage
