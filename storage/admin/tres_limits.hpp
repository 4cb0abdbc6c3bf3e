#pragma once

#include "storage/admin/names.hpp"

// Limits by TRES are text such as "1=400,1002=4", in order of id.

namespace tally::storage::admin {

/// Applies a client's change: "1=8" sets, "1=+8" and "1=-8" amend, and an infinite count removes.
/// Throws if the change is malformed.
std::string changed_tres_limits(std::string_view limits, std::string_view change);

/// `own`, and from `inherited` the TRES that `own` does not name.
std::string merged_tres_limits(std::string_view own, std::string_view inherited);

/// Whether a TRES that both name has a higher limit in `after`.
bool raises_tres_limit(std::string_view before, std::string_view after);

}  // namespace tally::storage::admin
