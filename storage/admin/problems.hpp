#pragma once

#include <functional>

#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

/// Accounts and users that no job can use, each as an association whose id is a Problem.
std::vector<Association> list_problems(Connection& db, const AssociationQuery& query,
                                       const std::function<bool(const std::string&)>& has_uid);

}  // namespace tally::storage::admin
