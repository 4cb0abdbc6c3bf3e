#pragma once

#include "storage/db/connection.hpp"

/// What user_table says of those who send requests.
namespace tally::storage {

struct StoredUser {
    std::string name;
    u16 admin_level = 0;
};

/// The users who have one of the names, by name. The column ignores case and accents.
std::vector<StoredUser> stored_users(Connection& db, const std::vector<std::string>& names);

std::vector<std::string> stored_user_names(Connection& db);

}  // namespace tally::storage
