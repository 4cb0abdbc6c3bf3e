#pragma once

#include <map>

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// What the ids in records and usage stand for, the deleted ones too.
namespace tally::storage::usage {

/// The account of each association.
std::map<u32, std::string> account_names(Connection& db, const ClusterName& cluster);

/// Such as `gres/gpu`.
std::map<u32, std::string> tres_names(Connection& db);

std::map<u32, std::string> qos_names(Connection& db);

}  // namespace tally::storage::usage
