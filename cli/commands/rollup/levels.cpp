#include "cli/commands/rollup/levels.hpp"

#include "base/calendar.hpp"
#include "rollup/plan.hpp"

namespace tally::cli {
namespace {

using namespace rollup;

/// Usage that has been purged does not count as a gap.
Time first_expected(storage::Connection& db, const storage::ClusterName& cluster, Period period, Retention kept,
                    Time now) {
    const Time registered = usage::first_registration(db, cluster).value_or(now);
    if (!kept.purges()) return registered;
    const Span stored = usage::Table(cluster, Subject::cluster, period).extent(db);
    return std::max(registered, std::min(purge_cutoff(kept, now), stored.empty() ? now : stored.start));
}

}  // namespace

std::vector<RollupLevel> rollup_levels(storage::Connection& db, const storage::ClusterName& cluster,
                                       const Settings& settings) {
    const Time now = calendar::now();
    const auto marks = usage::read_marks(db, cluster);
    std::vector<RollupLevel> levels;
    for (const Period period : usage::periods) {
        const Time first = first_expected(db, cluster, period, settings.purge.usage, now);
        const Time done = calendar::floor(period, std::min(marks ? (*marks)[period] : first, now));
        levels.push_back({period, marks ? std::optional((*marks)[period]) : std::nullopt,
                          calendar::floor(period, now) - done,
                          settings.disabled ? std::vector<Span>() : find_gaps(db, cluster, period, {first, done})});
    }
    return levels;
}

}  // namespace tally::cli
