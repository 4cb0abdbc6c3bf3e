#include "daemon/services/rollup_scheduler.hpp"

#include <future>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "rollup/due_purges.hpp"
#include "rollup/purge.hpp"
#include "storage/schema/clusters.hpp"

namespace tally::daemon {
namespace {

using storage::ClusterName;

constexpr std::chrono::seconds turn_time_max{2};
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
    started_ = true;
    clock_ = std::jthread([this, stop = stop_.get_token()] {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        while (!stop.stop_requested()) {
            const auto due = std::chrono::system_clock::from_time_t(calendar::next(Period::hour, calendar::now()));
            wake();
            std::condition_variable_any().wait_until(lock, stop, due, [] { return false; });
        }
    });
}

void RollupScheduler::wake() {
    if (started_) round_.request();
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

void RollupScheduler::hold_off(const Text& reason) {
    const bool was_held = held_off_.get()->has_value();
    held_off_.replace(reason);
    if (was_held && !reason) wake();
}

void RollupScheduler::roll(const rollup::Request& request, bool then_purge) {
    for_each_cluster({}, [&](rollup::RetryingConnection& connection, const ClusterName& cluster) {
        roll_cluster(connection, cluster, request, then_purge);
    });
}

void RollupScheduler::purge(const std::vector<std::string>& clusters, const rollup::PurgePolicy& policy) {
    const auto loaded = loaded_.get();
    for_each_cluster(clusters, [&](rollup::RetryingConnection& connection, const ClusterName& cluster) {
        rollup::purge(connection, cluster, policy, loaded->config.rollup.purge);
    });
}

void RollupScheduler::require_allowed() const {
    if (const Text reason = *held_off_.get()) throw protocol::Error(protocol::Code::error, *reason);
}

std::vector<ClusterName> RollupScheduler::live_clusters() {
    require_allowed();
    return storage::live_clusters(rollup::RetryingConnection(login_, stop_.get_token()).db());
}

void RollupScheduler::run_exclusively(const ClusterName& cluster, const Work& work) {
    const Places::Place place = places_.take();
    if (stop_.stop_requested()) throw protocol::Error(protocol::Code::error, "the daemon is stopping");
    require_allowed();
    rollup::RetryingConnection connection(login_, stop_.get_token());
    // It may have been removed while this run waited for its turn, or for another try.
    if (std::ranges::count(storage::live_clusters(connection.db()), cluster.str(), &ClusterName::str) == 0) return;
    connection.exclusively(cluster, [&] { work(connection, cluster); });
}

void RollupScheduler::for_each_cluster(const std::vector<std::string>& names, const Work& work) {
    const std::vector<ClusterName> clusters = named(live_clusters(), names);
    std::vector<std::future<void>> runs;
    for (const ClusterName& cluster : clusters) {
        runs.push_back(std::async(std::launch::async, [&] { run_exclusively(cluster, work); }));
        // Somebody waits for these, so one computes while another writes.
        if (runs.size() >= 2) runs[runs.size() - 2].wait_for(turn_time_max);
    }
    std::exception_ptr failure;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        try {
            runs[at].get();
        } catch (const std::runtime_error& error) {
            if (failure) log::error("cluster {}: {}", clusters[at].str(), error.what());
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

void RollupScheduler::roll_automatically(const ClusterName& cluster) {
    run_exclusively(cluster, [this](rollup::RetryingConnection& connection, const ClusterName& live) {
        roll_cluster(connection, live, {.on_purged = rollup::OnPurged::keep}, true);
    });
}

void RollupScheduler::run_round() {
    const std::vector<ClusterName> clusters = live_clusters();
    // Dropped when the last cluster's run has ended.
    const std::shared_ptr<void> receipt(
        nullptr, [this, stopwatch = Stopwatch()](void*) { statistics_.count_rollup(false, stopwatch.elapsed()); });
    for (const ClusterName& cluster : clusters) {
        const auto work = [this, cluster] { roll_automatically(cluster); };
        RetriedTask& task =
            by_cluster_.try_emplace(cluster.str(), "rollup of cluster " + cluster.str(), work, stop_.get_token())
                .first->second;
        task.request(receipt);
        task.await(turn_time_max);
    }
    storage::tidy_clusters(rollup::RetryingConnection(login_, stop_.get_token()).db());
}

}  // namespace tally::daemon
