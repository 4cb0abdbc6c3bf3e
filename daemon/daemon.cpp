#include "daemon/daemon.hpp"

#include "daemon/database.hpp"
#include "daemon/handlers/registration.hpp"
#include "daemon/monitoring/endpoint.hpp"
#include "daemon/monitoring/health.hpp"
#include "daemon/monitoring/survey.hpp"
#include "daemon/monitoring/watchdog.hpp"
#include "daemon/net/server.hpp"
#include "daemon/standby.hpp"
#include "daemon/warden.hpp"
#include "storage/os/pause.hpp"
#include "storage/os/sockets.hpp"

namespace tally::daemon {
namespace {

using namespace std::chrono_literals;

/// The port stays shut meanwhile, so that controllers keep their records or turn to a standby.
std::optional<std::vector<storage::StoredController>> start_up(Services& services, Warden& warden,
                                                               const std::stop_token& stop) {
    const std::stop_callback cancel(stop, [&] { services.pool.close(); });
    while (warden.await_ready(stop)) {
        try {
            return expect_controllers(services, *services.pool.acquire());
        } catch (const storage::DbError& error) {
            log::error("{}; trying again", error.what());
            os::pause(stop, 1s);
        }
    }
    return std::nullopt;
}

void serve(CurrentSetup& setup, Role role, const std::function<void()>& reconfigure, const std::stop_token& stop) {
    health::enter(health::Phase::starting);
    storage::Pool pool(database_login(setup.get()->config));
    Services services(setup, pool);
    services.reconfigure = reconfigure;
    Warden warden(services, role == Role::primary);
    const auto controllers = start_up(services, warden, stop);
    if (!controllers) return;

    Server server(services);
    health::enter(health::Phase::serving);
    log::info("tallydbd {} started", TALLY_VERSION);
    services.rollups.start();
    std::jthread watching([&] { warden.watch(stop); });
    const std::jthread recalling([&] { recall_controllers(services, *controllers, stop); });
    const std::jthread surveying([&] {
        if (setup.get()->config.metrics_listen) survey_clusters(services, stop);
    });
    while (os::pause(stop, 1h)) continue;

    health::enter(health::Phase::standing_by);  // Unless the process is stopping.
    server.stop();
    services.rollups.stop();
    services.writers.close();
    services.replica.close();
    pool.close();
    watching.join();
    warden.leave();
}

}  // namespace

void run_daemon(CurrentSetup& setup, const std::function<void()>& reconfigure, const std::stop_token& stop) {
    const Role role = role_of(os::host_name(), setup.get()->config);
    std::optional<Endpoint> endpoint;
    if (const auto address = setup.get()->config.metrics_listen) endpoint.emplace(*address);
    const std::jthread watchdog(feed_watchdog);
    const auto be_active = [&](const std::stop_token& until) { serve(setup, role, reconfigure, until); };
    role == Role::standby ? stand_by(setup, be_active, stop) : be_active(stop);
}

}  // namespace tally::daemon
