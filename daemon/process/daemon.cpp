#include "daemon/process/daemon.hpp"

#include <unistd.h>

#include "base/os/pause.hpp"
#include "base/os/sockets.hpp"
#include "base/os/unix_users.hpp"
#include "common/config/database_login.hpp"
#include "daemon/handlers/registration.hpp"
#include "daemon/monitoring/endpoint.hpp"
#include "daemon/monitoring/health.hpp"
#include "daemon/monitoring/stall_reports.hpp"
#include "daemon/monitoring/watchdog.hpp"
#include "daemon/net/server.hpp"
#include "daemon/process/standby.hpp"
#include "daemon/services/authentication_monitor.hpp"
#include "daemon/services/cluster_metrics.hpp"
#include "daemon/services/database_monitor.hpp"

namespace tally::daemon {
namespace {

using namespace std::chrono_literals;

/// Waits until the database is ready. The port stays shut meanwhile, so that controllers keep their records or turn to
/// a standby.
std::optional<std::vector<storage::StoredController>> start_up(Services& services, DatabaseMonitor& monitor,
                                                               const std::stop_token& stop) {
    const std::stop_callback cancel(stop, [&] { services.pool.close(); });
    while (monitor.await_ready(stop)) {
        try {
            return expect_controllers(services, *services.pool.acquire());
        } catch (const storage::DbError& error) {
            log::error("{}; trying again", error.what());
            os::pause(stop, 1s);
        }
    }
    return std::nullopt;
}

void serve(CurrentConfig& loaded, Role role, const std::function<void()>& reconfigure, const std::stop_token& stop) {
    health::enter(health::Phase::starting);
    storage::Pool pool(common::database_login(loaded.get()->config));
    Services services(loaded, pool);
    services.reconfigure = reconfigure;
    DatabaseMonitor monitor(services, role == Role::primary);
    const auto controllers = start_up(services, monitor, stop);
    if (!controllers) return;

    os::user_label(::geteuid());  // Remembered now, so that no controller has to wait for SlurmUser's name.
    services.pending_unix_users.start();
    Server server(services);
    health::enter(health::Phase::serving);
    log::info("tallydbd {} started", TALLY_VERSION);
    services.rollups.start();
    std::jthread watching([&] { monitor.watch(stop); });
    const std::jthread recalling([&] { recall_controllers(services, *controllers, stop); });
    const std::jthread reporting([&] { report_stalls(loaded.get()->config, stop); });
    const std::jthread measuring([&] {
        if (loaded.get()->config.metrics_listen) keep_cluster_metrics(services, stop);
    });
    while (os::pause(stop, 1h)) continue;

    health::enter(health::Phase::standing_by);  // Unless the process is stopping.
    server.stop();
    services.rollups.stop();
    services.admin_lock.close();
    services.replica.close();
    pool.close();
    watching.join();
    monitor.leave();
}

}  // namespace

void run_daemon(CurrentConfig& loaded, const std::function<void()>& reconfigure, const std::stop_token& stop) {
    const Role role = role_of(os::host_name(), loaded.get()->config);
    std::optional<Endpoint> endpoint;
    if (const auto address = loaded.get()->config.metrics_listen) endpoint.emplace(*address);
    const std::jthread watchdog(feed_watchdog);
    const std::jthread authenticating([&](const std::stop_token& until) { watch_authentication(loaded, until); });
    const auto be_active = [&](const std::stop_token& until) { serve(loaded, role, reconfigure, until); };
    role == Role::standby ? stand_by(loaded, be_active, stop) : be_active(stop);
}

}  // namespace tally::daemon
