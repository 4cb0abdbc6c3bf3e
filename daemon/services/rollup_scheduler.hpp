#pragma once

#include <atomic>
#include <map>

#include "daemon/limits.hpp"
#include "daemon/services/loaded_config.hpp"
#include "daemon/services/places.hpp"
#include "daemon/services/retried_task.hpp"
#include "daemon/services/statistics.hpp"
#include "rollup/run.hpp"

namespace tally::daemon {

/// Rolls usage up and purges, at the start and after each local hour, and for those who ask.
/// Each run has a connection of its own, and holds a lock in the database against every other.
///
/// Clusters take turns, but the next begins after 2 s at most, so one that is slow or blocked holds up no other.
/// Only `limits::rollups_at_once` are under way together, since each takes up to two connections.
class RollupScheduler {
public:
    RollupScheduler(CurrentConfig& loaded, storage::Login login, Statistics& statistics)
        : loaded_(loaded), login_(std::move(login)), statistics_(statistics) {}
    ~RollupScheduler() { stop(); }

    /// Begins the automatic runs.
    void start();

    /// Has an automatic run begin now. It does not wait for it.
    void wake();

    /// Refuses every run for as long as there is a reason, such as another daemon that is to do them.
    void hold_off(const Text& reason);

    /// Breaks off all runs, even inside a lock wait. What they have committed stays.
    void stop() { stop_.request_stop(); }

    /// After a correction that has lowered the marks: rolls `span` again now if that is quick, or else wakes.
    void refresh(const storage::ClusterName& cluster, Span span);

    /// These wait for their work. They go on to the other clusters after a failure, and throw at the end.
    /// `roll` takes all clusters, and so does `purge` if its list is empty.
    void roll(const rollup::Request& request, bool then_purge);
    void purge(const std::vector<std::string>& clusters, const rollup::PurgePolicy& policy);

private:
    using Work = std::function<void(rollup::RetryingConnection&, const storage::ClusterName&)>;

    void require_allowed() const;
    std::vector<storage::ClusterName> live_clusters();
    void run_exclusively(const storage::ClusterName& cluster, const Work& work);
    void for_each_cluster(const std::vector<std::string>& names, const Work& work);
    void roll_cluster(rollup::RetryingConnection& connection, const storage::ClusterName& cluster,
                      const rollup::Request& request, bool then_purge);
    void run_round();
    void roll_automatically(const storage::ClusterName& cluster);

    CurrentConfig& loaded_;
    const storage::Login login_;
    Statistics& statistics_;

    Places places_{limits::rollups_at_once};
    std::stop_source stop_;
    Shared<Text> held_off_{std::nullopt};
    std::atomic<bool> started_ = false;
    std::map<std::string, RetriedTask> by_cluster_;  ///< Used by `round_` alone.
    RetriedTask round_{"rollup", [this] { run_round(); }, stop_.get_token()};
    std::jthread clock_;
};

}  // namespace tally::daemon
