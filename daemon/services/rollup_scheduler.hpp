#pragma once

#include <condition_variable>
#include <thread>

#include "daemon/services/loaded_config.hpp"
#include "daemon/services/statistics.hpp"
#include "rollup/run.hpp"

namespace tally::daemon {

/// Rolls usage up and purges, at the start and after each local hour, and for those who ask.
/// Each run has a connection of its own, and holds a lock in the database against every other.
class RollupScheduler {
public:
    RollupScheduler(CurrentConfig& loaded, storage::Login login, Statistics& statistics)
        : loaded_(loaded), login_(std::move(login)), statistics_(statistics) {}
    ~RollupScheduler() { stop(); }

    /// Begins the automatic runs.
    void start();

    /// Has an automatic run begin now. It does not wait for it.
    void wake();

    /// Refuses every run for as long as another daemon, here named, is to do them.
    void leave_to(const Text& daemon);

    /// Breaks off all runs, even inside a lock wait. What they have committed stays.
    void stop() { stop_.request_stop(); }

    /// After a correction that has lowered the marks: rolls `span` again now if that is quick, or else wakes.
    void refresh(const storage::ClusterName& cluster, Span span);

    /// These run on the caller's thread. They go on to the other clusters after a failure, and throw at the end.
    /// An empty list of clusters means all.
    void roll(const std::vector<std::string>& clusters, const rollup::Request& request, bool then_purge);
    void purge(const std::vector<std::string>& clusters, const rollup::PurgePolicy& policy);

private:
    using Work = std::function<void(rollup::RetryingConnection&, const storage::ClusterName&)>;

    void for_each_cluster(const std::vector<std::string>& names, const Work& work);
    void roll_cluster(rollup::RetryingConnection& connection, const storage::ClusterName& cluster,
                      const rollup::Request& request, bool then_purge);
    void run_hourly();

    CurrentConfig& loaded_;
    const storage::Login login_;
    Statistics& statistics_;

    std::stop_source stop_;
    std::mutex mutex_;
    std::condition_variable_any wakeup_;
    bool woken_ = false;
    Shared<Text> left_to_{std::nullopt};
    std::jthread thread_;
};

}  // namespace tally::daemon
