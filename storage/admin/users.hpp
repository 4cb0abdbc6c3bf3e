#pragma once

#include "storage/admin/associations.hpp"

namespace tally::storage::admin {

std::vector<User> list_users(Connection& db, const UserQuery& query);

bool user_exists(Connection& db, const std::string& name);

/// `sacctmgr add user`: the users that are missing, their associations and their wckeys. Returns the text to show.
/// `approve_place` is called before the associations are added, and throws to refuse.
std::string add_users(Edit& edit, const AddUsers& request, const std::function<void()>& approve_place);

/// Adds or overwrites users, and adds the associations, wckeys and coordinated accounts within them.
void add_users(Edit& edit, const std::vector<User>& users);

/// The live users that a modification or removal would touch. Throws if the query has no condition.
Strings matching_users(Connection& db, const UserQuery& query);

/// Changes name, level and defaults. The query's clusters limit where defaults change.
Strings modify_users(Edit& edit, const UserQuery& query, const User& changes);

/// With their associations, wckeys and roles as coordinators.
Strings remove_users(Edit& edit, const UserQuery& query);

/// The updates that make a controller look a user's uid up again, and take the defaults that it passed over without
/// one.
void reintroduce_user(Connection& db, const std::string& name, Updates& updates);

}  // namespace tally::storage::admin
