#include "storage/presence.hpp"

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

void write_beat(Connection& db, const DaemonRow& self) {
    db.execute(
        Sql("insert into tallydbd_daemons (instance, host, port, pid, started, seen, beat)"
            " values (?, ?, ?, ?, unix_timestamp(), unix_timestamp(), ?)"
            " on duplicate key update seen = values(seen), beat = values(beat)",
            self.instance, self.host, self.port, self.pid, self.beat));
}

void withdraw(Connection& db, u64 instance) {
    db.execute(Sql("delete from tallydbd_daemons where instance = ? or seen < unix_timestamp() - 3600", instance));
}

std::vector<DaemonRow> list_daemons(Connection& db) {
    return select<DaemonRow>(db, daemon_columns, Sql("from tallydbd_daemons order by started, instance"));
}

}  // namespace tally::storage
