#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "base/span.hpp"
#include "protocol/error.hpp"

/// What every report by periods refuses.
namespace tally::reports {

/// From the first bound to the last, but not past `until`. Throws unless they rise.
inline Span span_of_periods(const std::vector<Time>& bounds, Time until) {
    if (bounds.size() < 2 || bounds.front() < 0 || !std::ranges::is_sorted(bounds))
        throw protocol::Error(protocol::Code::invalid_argument, "the periods of the report are not in order");
    return {bounds.front(), std::clamp(until, bounds.front(), bounds.back())};
}

inline void check_group_count(std::size_t groups, std::size_t most) {
    if (groups <= most) return;
    throw protocol::Error(
        protocol::Code::query_too_wide,
        fmt::format("the report has more than {} groups; ask for a shorter range or fewer keys", most));
}

}  // namespace tally::reports
