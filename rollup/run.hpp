#pragma once

#include "base/calendar.hpp"
#include "rollup/plan.hpp"
#include "rollup/retrying_connection.hpp"

namespace tally::rollup {

struct Observer {
    /// After each chunk, with the part of `whole` that is done.
    std::function<void(Span whole, Time reached)> progress;
    /// After each chunk, for each of its tables.
    std::function<void(Subject, Period, const Changes&)> changes;
};

struct Report {
    usage::ByPeriod<Span> spans;                        ///< The periods that were rolled.
    usage::ByPeriod<std::chrono::microseconds> took{};  ///< Days are summed along with their hours, and count as those.
    u64 added = 0;
    u64 changed = 0;
    u64 removed = 0;
    Time kept_before = 0;  ///< Not 0 if usage before this time was left alone, because records were purged.
};

/// Makes a cluster's usage tables agree with its records. The caller holds RetryingConnection::exclusively, except for
/// a dry run.
///
/// It works in chunks of whole days. Each is read from a snapshot, and only its differences are written, in one
/// transaction with the marks. So it may be stopped or killed at any point, and run again.
Report roll_up(RetryingConnection& connection, const storage::ClusterName& cluster, const Settings& settings,
               const Request& request, const Observer& observer = {}, Time now = calendar::now());

}  // namespace tally::rollup
