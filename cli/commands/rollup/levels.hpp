#pragma once

#include "base/calendar.hpp"
#include "storage/usage/table.hpp"

namespace tally::cli {

/// How far a cluster's hours, days or months have been rolled up.
struct RollupLevel {
    Period period;
    std::optional<Time> done_until;
    Time lag_seconds = 0;
    std::vector<Span> gaps;
};

/// The hours come first.
std::vector<RollupLevel> rollup_levels(storage::Connection& db, const storage::ClusterName& cluster,
                                       const rollup::Settings& settings);

}  // namespace tally::cli
