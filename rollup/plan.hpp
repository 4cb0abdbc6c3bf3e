#pragma once

#include "rollup/coverage.hpp"
#include "storage/usage/progress.hpp"

namespace tally::rollup {

/// What to do with hours whose records were purged.
enum class OnPurged { refuse, keep, overwrite };

/// What to roll up, for one cluster.
struct Request {
    /// Where each level begins. Without it, at the marks in last_ran_table.
    std::optional<Time> start;
    /// Where it ends, but never later than now. Without it, the run also moves the marks forward.
    std::optional<Time> end;
    OnPurged on_purged = OnPurged::refuse;
    /// Before a day or month is summed, compute those of its hours that have no usage yet.
    bool fill_gaps = true;
    /// Also sum a day or month that `end` cuts through and that has no rows, if the marks have passed it.
    bool complete_parents = false;
    /// Go ahead although the stored days begin at another time of day, and replace them.
    bool change_zone = false;
    bool dry_run = false;
};

struct Plan {
    /// Whole periods. The hours are computed from records; days and months are sums of the level below.
    usage::ByPeriod<Span> spans;
    /// More hours to compute, because they have no usage yet and a day or month is about to be summed from them.
    std::vector<Span> gaps;
    /// For the hours and days in `spans`.
    Horizon horizon;
    /// For all of history, of which a range that was loaded back from archives is an exception.
    Horizon overall_horizon;

    bool computes(Time time) const;
};

/// Throws if the request must be refused.
Plan make_plan(storage::Connection& db, const storage::ClusterName& cluster, const Settings& settings,
               const Request& request, const std::optional<usage::Marks>& marks, Time now);

/// Throws if the plan computes hours that the horizon rules out, and the request says to refuse those.
void check_horizon(const storage::ClusterName& cluster, const Request& request, const Plan& plan);

}  // namespace tally::rollup
