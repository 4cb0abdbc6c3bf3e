#include "storage/usage/progress.hpp"

#include "storage/db/named_lock.hpp"

namespace tally::storage::usage {
namespace {

NamedLock rollup_lock(const Connection& db, const ClusterName& cluster) {
    return {"tallydbd.rollup.", db.login().database + '.' + cluster.str()};
}

}  // namespace

std::optional<Marks> read_marks(Connection& db, const ClusterName& cluster) {
    Rows rows = db.query(
        Sql("select hourly_rollup, daily_rollup, monthly_rollup from ? order by 1 limit 1", cluster.table("last_ran")));
    if (!rows.next()) return {};
    return Marks{{rows.get<Time>(0), rows.get<Time>(1), rows.get<Time>(2)}};
}

void create_marks(Connection& db, const ClusterName& cluster, Time time) {
    db.execute(Sql("insert into ? (hourly_rollup, daily_rollup, monthly_rollup) values (?, ?, ?)",
                   cluster.table("last_ran"), time, time, time));
}

bool replace_marks(Connection& db, const ClusterName& cluster, const Marks& expected, const Marks& next) {
    using enum Period;
    return db.execute(Sql("update ? set hourly_rollup = ?, daily_rollup = ?, monthly_rollup = ?"
                          " where hourly_rollup = ? and daily_rollup = ? and monthly_rollup = ?",
                          cluster.table("last_ran"), next[hour], next[day], next[month], expected[hour], expected[day],
                          expected[month]))
               .affected_rows > 0;
}

bool try_lock_rollups(Connection& db, const ClusterName& cluster, std::chrono::seconds patience) {
    return rollup_lock(db, cluster).take(db, patience);
}

void unlock_rollups(Connection& db, const ClusterName& cluster) { rollup_lock(db, cluster).release(db); }

}  // namespace tally::storage::usage
