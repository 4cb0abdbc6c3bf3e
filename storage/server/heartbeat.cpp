#include "storage/server/heartbeat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "storage/db/columns.hpp"

namespace tally::storage {
namespace {

constexpr auto daemon_columns = [](auto& column, Is<DaemonRow> auto& daemon) {
    column("instance", daemon.instance);
    column("host", daemon.host);
    column("port", daemon.port);
    column("pid", daemon.pid);
    column("started", daemon.started);
    column("beat", daemon.beat);
    column("unix_timestamp() - seen", daemon.age);
};

}  // namespace

void write_heartbeat(Connection& db, const DaemonRow& self) {
    db.execute(
        Sql("insert into tallydbd_daemons (instance, host, port, pid, started, seen, beat)"
            " values (?, ?, ?, ?, unix_timestamp(), unix_timestamp(), ?)"
            " on duplicate key update seen = values(seen), beat = values(beat)",
            self.instance, self.host, self.port, self.pid, self.beat));
}

void remove_heartbeat(Connection& db, u64 instance) {
    db.execute(Sql("delete from tallydbd_daemons where instance = ? or seen < unix_timestamp() - 3600", instance));
}

std::vector<DaemonRow> list_daemons(Connection& db) {
    return select<DaemonRow>(db, daemon_columns, Sql("from tallydbd_daemons order by started, instance"));
}

std::vector<std::string> active_daemons(Connection& db) {
    constexpr Time silence_seconds = 7;  // More than two heartbeats.
    std::vector<DaemonRow> unproven;
    try {
        unproven = list_daemons(db);
    } catch (const DbError& error) {
        if (error.fault() != Fault::missing) throw;
    }
    std::erase_if(unproven, [](const DaemonRow& daemon) { return daemon.age > silence_seconds; });
    std::vector<std::string> active;
    while (!unproven.empty()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        const std::vector<DaemonRow> latest = list_daemons(db);
        std::erase_if(unproven, [&](const DaemonRow& before) {
            const auto now = std::ranges::find(latest, before.instance, &DaemonRow::instance);
            if (now == latest.end() || now->age > silence_seconds || now->age < 0) return true;
            if (now->beat != before.beat)
                active.push_back(fmt::format("{} (port {}, pid {})", now->host, now->port, now->pid));
            return now->beat != before.beat;
        });
    }
    return active;
}

}  // namespace tally::storage
