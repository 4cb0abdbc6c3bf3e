#pragma once

#include "protocol/tres.hpp"
#include "storage/change.hpp"

namespace tally::storage {

std::vector<protocol::Tres> list_tres(Connection& db, const protocol::TresQuery& query);

/// Adds or revives each, but for one whose key another name holds. `cluster` is the asker's, for the audit table.
void add_tres(Change& change, std::vector<protocol::Tres> wanted, const std::string& cluster);

}  // namespace tally::storage
