#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage::schema {

/// Runs a file of sql/, in which a semicolon at the end of a line ends a statement, and `{name}` stands for the quoted
/// name CLUSTER_name.
void run_script(Connection& db, Literal script, const ClusterName* cluster = nullptr);

}  // namespace tally::storage::schema
