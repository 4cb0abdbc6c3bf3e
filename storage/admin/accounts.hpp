#pragma once

#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

std::vector<Account> list_accounts(Connection& db, const AccountQuery& query);

bool account_exists(Connection& db, const std::string& name);

/// `sacctmgr add account`: the accounts that are missing, and their associations. Returns the text to show.
/// `approve_place` is called before the associations are added, and throws to refuse.
std::string add_accounts(Edit& edit, const AddAccounts& request, const std::function<void()>& approve_place);

/// Adds or overwrites accounts, and adds the associations within them.
void add_accounts(Edit& edit, const std::vector<Account>& accounts);

Strings modify_accounts(Edit& edit, const AccountQuery& query, const Account& changes);

/// The associations of accounts below go too, but not those accounts.
Strings remove_accounts(Edit& edit, const AccountQuery& query);

}  // namespace tally::storage::admin
