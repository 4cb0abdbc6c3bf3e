#pragma once

#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

std::vector<Resource> list_resources(Connection& db, const ResourceQuery& query);

/// Adds resources with their shares. One that has an id exists already, and only gains shares.
void add_resources(Edit& edit, const std::vector<Resource>& resources);

/// In `changes`, `allocated` is the new size of each share that the query matches.
Strings modify_resources(Edit& edit, const ResourceQuery& query, const Resource& changes);

/// If the query names clusters or sizes of shares, it removes only those shares.
Strings remove_resources(Edit& edit, const ResourceQuery& query);

}  // namespace tally::storage::admin
