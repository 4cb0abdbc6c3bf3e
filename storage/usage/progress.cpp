#include "storage/usage/progress.hpp"

#include "storage/schema/own_tables.hpp"
#include "storage/server/catalog.hpp"

namespace tally::storage::usage {
namespace {

/// More rows than can ever be loaded back.
constexpr i64 unknown_rows = i64{1} << 60;

/// A cluster that is removed and added again starts with a clean account.
Time creation_time(Connection& db, const ClusterName& cluster) {
    return db.value<Time>(Sql("select creation_time from cluster_table where name = ?", cluster.str())).value_or(0);
}

/// Lock names are shared by all databases of a server, and hold 64 characters.
Sql lock_name(const ClusterName& cluster) {
    return Sql("concat('tallydbd.rollup.', md5(concat(database(), '.', ?)))", cluster.str());
}

bool has_purge_accounts(Connection& db) { return has_table(db, "tallydbd_purges"); }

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

std::map<std::string, Time, std::less<>> read_purges(Connection& db, const ClusterName& cluster) {
    std::map<std::string, Time, std::less<>> purges;
    if (!has_purge_accounts(db)) return purges;
    Rows rows =
        db.query(Sql("select records, if(rows_gone > 0, latest_end, 0) from tallydbd_purges where cluster = ?"
                     " and cluster_created = ?",
                     cluster.str(), creation_time(db, cluster)));
    while (rows.next()) purges.emplace(rows.get<std::string>(0), rows.get<Time>(1));
    return purges;
}

void open_purge_account(Connection& db, const ClusterName& cluster, std::string_view table, Time inherited) {
    schema::prepare_own_tables(db);
    db.execute(
        Sql("insert ignore into tallydbd_purges (cluster, cluster_created, records, latest_end, rows_gone)"
            " values (?, ?, ?, ?, ?)",
            cluster.str(), creation_time(db, cluster), table, inherited, inherited ? unknown_rows : 0));
}

void count_purged(Connection& db, const ClusterName& cluster, std::string_view table, i64 rows, Time latest_end) {
    if (!has_purge_accounts(db)) return;
    db.execute(
        Sql("update tallydbd_purges set latest_end = greatest(latest_end, ?), rows_gone = greatest(rows_gone + ?, 0)"
            " where cluster = ? and cluster_created = ? and records = ?",
            latest_end, rows, cluster.str(), creation_time(db, cluster), table));
}

bool try_lock_rollups(Connection& db, const ClusterName& cluster, std::chrono::seconds patience) {
    return db.value<int>(Sql("select get_lock(?, ?)", lock_name(cluster), patience.count())) == 1;
}

void unlock_rollups(Connection& db, const ClusterName& cluster) {
    db.query(Sql("select release_lock(?)", lock_name(cluster)));
}

}  // namespace tally::storage::usage
