#pragma once

#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

std::vector<Federation> list_federations(Connection& db, const FederationQuery& query);

/// Queues every federation for the controllers, which always take the whole picture.
void announce_federations(Edit& edit);

/// The cluster's number in the federation if it is a member, and otherwise the lowest that is free.
u32 federation_id(Connection& db, const std::string& federation, const std::string& cluster);

void add_federations(Edit& edit, const std::vector<Federation>& federations);

Strings modify_federations(Edit& edit, const FederationQuery& query, const Federation& changes);

Strings remove_federations(Edit& edit, const FederationQuery& query);

}  // namespace tally::storage::admin
