#include "daemon/daemon.hpp"

#include "daemon/database.hpp"
#include "daemon/handlers/registration.hpp"
#include "daemon/net/server.hpp"
#include "storage/admin/names.hpp"
#include "storage/os/pause.hpp"
#include "storage/schema.hpp"

namespace tally::daemon {
namespace {

using namespace std::chrono_literals;

/// The port stays shut meanwhile, so that controllers keep their records or turn to a standby.
bool await_database(Services& services, std::vector<storage::StoredController>& controllers,
                    const std::stop_token& stop) {
    for (auto wait = 250ms;; wait = std::min<std::chrono::milliseconds>(2 * wait, 5s)) {
        const auto setup = services.setup.get();
        try {
            storage::create_database(services.pool.login());
            const storage::Pool::Lease db = services.pool.acquire();
            db->limit_lock_waits(limits::lock_wait);
            services.default_qos =
                storage::prepare_schema(*db, storage::admin::split(storage::admin::folded(setup->config.default_qos)));
            controllers = expect_controllers(services, *db);
            return true;
        } catch (const storage::DbError& error) {
            if (!stop.stop_requested()) log::error("{}; trying again", explain(error, setup->config));
        }
        if (!os::pause(stop, wait)) return false;
    }
}

void serve(Services& services, const std::vector<storage::StoredController>& controllers, const std::stop_token& stop) {
    Server server(services);
    log::info("tallydbd {} started", TALLY_VERSION);
    services.rollups.start();
    recall_controllers(services, controllers, stop);
    while (os::pause(stop, 1h)) continue;
    server.stop();
    services.rollups.stop();
    services.writers.close();
    services.pool.close();
}

}  // namespace

void run_daemon(CurrentSetup& setup, const std::function<void()>& reconfigure, const std::stop_token& stop) {
    storage::Pool pool(database_login(setup.get()->config));
    Services services(setup, pool);
    services.reconfigure = reconfigure;
    std::vector<storage::StoredController> controllers;
    {
        const std::stop_callback cancel(stop, [&] { pool.close(); });
        if (!await_database(services, controllers, stop)) return;
    }
    serve(services, controllers, stop);
}

}  // namespace tally::daemon
