#include "daemon/process/daemon.hpp"

#include <unistd.h>

#include <future>

#include "base/os/pause.hpp"
#include "base/os/sockets.hpp"
#include "base/os/unix_users.hpp"
#include "common/config/database_login.hpp"
#include "daemon/monitoring/endpoint.hpp"
#include "daemon/monitoring/health.hpp"
#include "daemon/monitoring/stall_reports.hpp"
#include "daemon/monitoring/watchdog.hpp"
#include "daemon/net/server.hpp"
#include "daemon/process/standby.hpp"
#include "daemon/services/authentication_monitor.hpp"
#include "daemon/services/cluster_metrics.hpp"
#include "daemon/services/controller_recall.hpp"
#include "daemon/services/database_monitor.hpp"

namespace tally::daemon {
namespace {

using namespace std::chrono_literals;

void open_port(std::optional<Server>& server, Services& services) {
    if (server) return;
    server.emplace(services);
    health::note_port(true);
}

/// Waits until the database is ready, and returns the controllers that it names. If it is away and the journal can take
/// their records, the port opens meanwhile. Otherwise it stays shut, so that they keep them or turn to a standby.
std::optional<std::vector<storage::StoredController>> start_up(Services& services, DatabaseMonitor& monitor, Role role,
                                                               std::optional<Server>& server,
                                                               const std::stop_token& stop) {
    // A first start that fails more likely has wrong settings than a database that is away.
    const bool is_proven = role == Role::standby || services.empty_database_guard.remembers();
    const auto patience_ends = std::chrono::steady_clock::now() + limits::start_patience;
    std::vector<storage::StoredController> controllers;
    std::stop_source give_up;
    const std::stop_callback also_at_shutdown(stop, [&] { give_up.request_stop(); });
    std::future<bool> ready = std::async(std::launch::async, [&] {
        return monitor.await_ready(give_up.get_token(),
                                   [&](storage::Connection& db) { controllers = expect_controllers(services, db); });
    });
    try {
        while (ready.wait_for(100ms) == std::future_status::timeout) {
            const bool is_away =
                health::phase() == health::Phase::awaiting_database || std::chrono::steady_clock::now() > patience_ends;
            if (server || !is_away || !is_proven || !services.journal.takes_records()) continue;
            if (monitor.wants_port_shut()) continue;
            open_port(server, services);
            health::enter(health::Phase::awaiting_database);
            log::info("taking records into the journal until the database is ready");
        }
    } catch (...) {
        give_up.request_stop();
        throw;
    }
    return ready.get() ? std::optional(controllers) : std::nullopt;
}

void keep_journal(Services& services, const std::stop_token& stop) {
    // Under a backlog SQLite's log would fill within a second, and a controller would wait while it is written out.
    constexpr int flushes_per_second = 10;
    for (u64 turn = 1; os::pause(stop, 1000ms / flushes_per_second); ++turn) {
        if (turn % flushes_per_second == 0) {
            services.journal.tend();
            services.lanes.resume();
        } else {
            services.journal.flush();
        }
    }
}

void serve(CurrentConfig& loaded, Role role, const std::function<void()>& reconfigure, const std::stop_token& stop) {
    health::enter(health::Phase::starting);
    storage::Pool pool(common::database_login(loaded.get()->config));
    Services services(loaded, pool);
    services.reconfigure = reconfigure;
    DatabaseMonitor monitor(services, role == Role::primary);
    os::user_label(::geteuid());  // Remembered now, so that no controller has to wait for SlurmUser's name.
    services.journal.tend();
    std::jthread keeping([&](const std::stop_token& until) { keep_journal(services, until); });
    const std::jthread reporting([&](const std::stop_token& until) { report_stalls(loaded.get()->config, until); });

    std::optional<Server> server;
    std::jthread watching, recalling, measuring;
    if (const auto controllers = start_up(services, monitor, role, server, stop)) {
        services.lanes.resume();
        services.pending_unix_users.start();
        open_port(server, services);
        health::enter(health::Phase::serving);
        log::info("tallydbd {} started", TALLY_VERSION);
        services.rollups.start();
        watching = std::jthread([&] { monitor.watch(stop); });
        recalling = std::jthread([&, known = *controllers] { recall_controllers(services, known, stop); });
        if (loaded.get()->config.metrics_listen)
            measuring = std::jthread([&] { keep_cluster_metrics(services, stop); });
        while (os::pause(stop, 1h)) continue;
    }

    health::enter(health::Phase::standing_by);  // Unless the process is stopping.
    health::note_port(false);
    if (server) server->stop();
    keeping = {};
    services.rollups.stop();
    services.lanes.stop();
    services.admin_lock.close();
    services.replica.close();
    pool.close();
    watching = {};
    monitor.leave();
    if (const Time since = services.journal.backlog().since) {
        log::warning(
            "records have waited in the journal since {}. They are stored when this daemon runs again, or by tallyctl "
            "journal drain",
            calendar::format_time(since));
    }
}

}  // namespace

void run_daemon(CurrentConfig& loaded, const std::function<void()>& reconfigure, const std::stop_token& stop) {
    const Role role = role_of(os::host_name(), loaded.get()->config);
    std::optional<Endpoint> endpoint;
    if (const auto address = loaded.get()->config.metrics_listen) endpoint.emplace(*address);
    const std::jthread watchdog(feed_watchdog);
    const std::jthread authenticating([&](const std::stop_token& until) { watch_authentication(loaded, until); });
    std::jthread idling;
    if (role == Role::standby)
        idling = std::jthread([&](const std::stop_token& until) { tend_idle_journal(loaded, until); });
    const auto be_active = [&](const std::stop_token& until) { serve(loaded, role, reconfigure, until); };
    role == Role::standby ? stand_by(loaded, be_active, stop) : be_active(stop);
}

}  // namespace tally::daemon
