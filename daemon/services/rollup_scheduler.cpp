#include "daemon/services/rollup_scheduler.hpp"

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "rollup/due_purges.hpp"
#include "rollup/purge.hpp"
#include "storage/schema/clusters.hpp"

namespace tally::daemon {
namespace {

using storage::ClusterName;

/// After a failure the wait doubles, so that a broken ArchiveScript does not run every minute for ever.
constexpr Time first_retry_seconds = 60;
constexpr Time longest_retry_seconds = 3'600;
constexpr u64 refresh_seconds_max = 31 * 86'400;

std::vector<ClusterName> named(std::vector<ClusterName> all, const std::vector<std::string>& names) {
    if (names.empty()) return all;
    std::vector<ClusterName> chosen;
    for (const std::string& name : names) {
        const auto found =
            std::ranges::find_if(all, [&](const ClusterName& one) { return equal_ignoring_case(one.str(), name); });
        if (found == all.end()) throw protocol::Error(protocol::Code::error, "there is no cluster " + name);
        chosen.push_back(*found);
    }
    return chosen;
}

void log_report(const ClusterName& cluster, const rollup::Request& request, const rollup::Report& report) {
    const Span hours = report.spans[Period::hour];
    if (hours.empty()) return;
    if (report.kept_before) {
        log::warning("cluster {}: usage that rests on records purged before {} is kept as it is", cluster.str(),
                     calendar::format_time(report.kept_before));
    }
    const bool routine = !request.start && hours.seconds() <= 3'600;
    log::at(routine ? log::Level::verbose : log::Level::info,
            "cluster {}: rolled up from {} to {}: {} rows added, {} changed, {} removed", cluster.str(),
            calendar::format_time(hours.start), calendar::format_time(hours.end), report.added, report.changed,
            report.removed);
}

}  // namespace

void RollupScheduler::start() {
    thread_ = std::jthread([this] { run_hourly(); });
}

void RollupScheduler::wake() {
    const std::scoped_lock lock(mutex_);
    woken_ = true;
    wakeup_.notify_all();
}

void RollupScheduler::refresh(const ClusterName& cluster, Span span) {
    const rollup::Request request{.start = span.start,
                                  .end = calendar::ceil(Period::hour, span.end),
                                  .on_purged = rollup::OnPurged::keep,
                                  .fill_gaps = false};
    try {
        rollup::RetryingConnection connection(login_, stop_.get_token());
        connection.never_wait();
        const auto roll_span = [&] { roll_cluster(connection, cluster, request, false); };
        if (span.seconds() <= refresh_seconds_max) return connection.exclusively(cluster, roll_span);
    } catch (const std::runtime_error& error) {
        log::verbose("cluster {}: leaving a correction to the automatic rollup: {}", cluster.str(), error.what());
    }
    wake();
}

void RollupScheduler::leave_to(const Text& daemon) {
    const bool was_left = left_to_.get()->has_value();
    left_to_.replace(daemon);
    if (was_left && !daemon) wake();
}

void RollupScheduler::roll(const std::vector<std::string>& clusters, const rollup::Request& request, bool then_purge) {
    for_each_cluster(clusters, [&](rollup::RetryingConnection& connection, const ClusterName& cluster) {
        roll_cluster(connection, cluster, request, then_purge);
    });
}

void RollupScheduler::purge(const std::vector<std::string>& clusters, const rollup::PurgePolicy& policy) {
    const auto loaded = loaded_.get();
    for_each_cluster(clusters, [&](rollup::RetryingConnection& connection, const ClusterName& cluster) {
        rollup::purge(connection, cluster, policy, loaded->config.rollup.purge);
    });
}

void RollupScheduler::for_each_cluster(const std::vector<std::string>& names, const Work& work) {
    if (const Text other = *left_to_.get()) {
        throw protocol::Error(protocol::Code::error, "rollups are left to the daemon on " + *other);
    }
    rollup::RetryingConnection connection(login_, stop_.get_token());
    std::exception_ptr failure;
    for (const ClusterName& cluster : named(storage::live_clusters(connection.db()), names)) {
        try {
            connection.exclusively(cluster, [&] { work(connection, cluster); });
        } catch (const std::runtime_error& error) {
            if (!connection.db().usable()) throw;
            if (failure) log::error("cluster {}: {}", cluster.str(), error.what());
            if (!failure) failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void RollupScheduler::roll_cluster(rollup::RetryingConnection& connection, const ClusterName& cluster,
                                   const rollup::Request& request, bool then_purge) {
    const auto loaded = loaded_.get();
    const rollup::Settings& settings = loaded->config.rollup;

    rollup::DuePurges purges(connection, cluster, settings.purge);
    if (then_purge && !request.start && !request.end) purges.note_before_rollup();
    const rollup::Report report = rollup::roll_up(connection, cluster, settings, request);
    log_report(cluster, request, report);
    const auto took = [&](Period period) {
        return report.spans[period].empty() ? std::nullopt : std::optional(report.took[period]);
    };
    statistics_.count_cluster_rollup(cluster.str(), took(Period::hour), took(Period::day), took(Period::month));

    if (then_purge) purges.run(report);
}

void RollupScheduler::run_hourly() {
    const std::stop_token stop = stop_.get_token();
    Time retry_seconds = first_retry_seconds;
    while (!stop.stop_requested()) {
        Time due = calendar::next(Period::hour, calendar::now());
        const auto succeeds = [&](std::string_view what, const std::function<void()>& work) {
            try {
                work();
                return true;
            } catch (const std::exception& error) {
                const std::string wait = retry_seconds == first_retry_seconds
                                             ? "a minute"
                                             : fmt::format("at most {} minutes", retry_seconds / 60);
                if (!stop.stop_requested()) log::error("{}: {}; trying again in {}", what, error.what(), wait);
                return false;
            }
        };
        const bool rolled = succeeds("rollup", [&] {
            const Stopwatch stopwatch;
            roll({}, {.on_purged = rollup::OnPurged::keep}, true);
            statistics_.count_rollup(false, stopwatch.elapsed());
        });
        const bool tidied = stop.stop_requested() || *left_to_.get() ||
                            succeeds("dropping the tables of a removed cluster",
                                     [&] { storage::tidy_clusters(rollup::RetryingConnection(login_, stop).db()); });
        if (rolled && tidied) {
            retry_seconds = first_retry_seconds;
        } else {
            due = std::min(due, calendar::now() + retry_seconds);
            retry_seconds = std::min(2 * retry_seconds, longest_retry_seconds);
        }
        std::unique_lock lock(mutex_);
        wakeup_.wait_until(lock, stop, std::chrono::system_clock::from_time_t(due), [&] { return woken_; });
        woken_ = false;
    }
}

}  // namespace tally::daemon
