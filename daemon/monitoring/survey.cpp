#include "daemon/monitoring/survey.hpp"

#include "daemon/monitoring/metrics.hpp"
#include "daemon/orphans.hpp"
#include "rollup/calendar.hpp"
#include "storage/os/pause.hpp"
#include "storage/usage/progress.hpp"

namespace tally::daemon {
namespace {

std::optional<Time> rollup_lag(storage::Connection& db, const storage::ClusterName& cluster) {
    const auto marks = storage::usage::read_marks(db, cluster);
    if (!marks) return std::nullopt;
    const auto hour_of = [](Time time) { return rollup::floor(rollup::Period::hour, time); };
    return std::max<Time>(hour_of(rollup::current_time()) - hour_of((*marks)[rollup::Period::hour]), 0);
}

std::vector<metrics::ClusterState> read_clusters(Services& services) {
    const storage::Pool::Lease db = services.pool.acquire();
    db->limit_lock_waits(limits::lock_wait);
    std::vector<metrics::ClusterState> states;
    const auto setup = services.setup.get();
    for (const storage::StoredController& controller : storage::stored_controllers(*db)) {
        const storage::ClusterName cluster(controller.cluster);
        states.push_back({.name = cluster.str(),
                          .controller_connected = services.controllers.session_of(cluster.str()) != 0,
                          .rollup_lag_seconds = rollup_lag(*db, cluster),
                          .orphaned_jobs = find_orphans(*db, controller, setup->config).runs.size()});
    }
    return states;
}

}  // namespace

void survey_clusters(Services& services, const std::stop_token& stop) {
    do {
        try {
            metrics::set_clusters(read_clusters(services));
        } catch (const std::exception& error) {
            // Old figures would pass for current ones. The warden reports the database's trouble.
            metrics::set_clusters({});
            log::debug("reading the clusters' metrics: {}", error.what());
        }
    } while (os::pause(stop, limits::survey_interval));
    metrics::set_clusters({});
}

}  // namespace tally::daemon
