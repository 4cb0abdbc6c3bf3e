#pragma once

#include "storage/admin/associations.hpp"

namespace tally::storage::admin {

/// A name also matches the wckey that jobs got by default, which has a star before it.
std::vector<Wckey> list_wckeys(Connection& db, const WckeyQuery& query);

/// Gives each of the pattern's users its wckeys. A user without a default gets the first, unless one is named.
AddReport add_wckeys(Edit& edit, const AssociationPattern& pattern, const Text& default_wckey);

void add_wckeys(Edit& edit, const std::vector<Wckey>& wckeys);

/// Makes those that match their users' defaults, which is the only change that a wckey can undergo.
Strings make_default_wckeys(Edit& edit, const WckeyQuery& query);

Strings remove_wckeys(Edit& edit, const WckeyQuery& query);

}  // namespace tally::storage::admin
