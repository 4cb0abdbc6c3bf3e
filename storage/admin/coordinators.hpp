#pragma once

#include <map>

#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

/// For each coordinator, by folded name, a user record with only the name and the accounts: those granted, those
/// whose users are all coordinators, and every account below either kind on any cluster.
using Coordinators = std::map<std::string, User>;

/// Narrows a look-up of coordinators. A null list stands for all, and an empty one for none.
struct CoordinatorQuery {
    List<std::string> users;
    List<std::string> accounts;  ///< The result then has these and the accounts above them, but no others.
};

/// Without `accounts` this reads every account, unless none of the users coordinates any.
Coordinators load_coordinators(Connection& db, const CoordinatorQuery& query = {});

bool is_coordinator(Connection& db, const std::string& user);

/// Tells the controllers of each of `users` whose accounts differ from `before`. Many kinds of edit can cause that.
void announce_coordinators(Edit& edit, const List<std::string>& users, const Coordinators& before);

void add_coordinators(Edit& edit, const Strings& accounts, const Strings& users);

/// The accounts in the grants that `remove_coordinators` would remove.
Strings granted_accounts(Connection& db, const Strings& accounts, const Strings& users);

/// An empty list stands for all, but one of the two must be given. Returns a line for each grant.
Strings remove_coordinators(Edit& edit, const Strings& accounts, const Strings& users);

}  // namespace tally::storage::admin
