#include "storage/usage/marks.hpp"

namespace tally::storage {

void rewind_rollup(Connection& db, const ClusterName& cluster, Time time) {
    if (time <= 0) return;
    const Sql lower(
        "update ? set hourly_rollup = least(hourly_rollup, ?), daily_rollup = least(daily_rollup, ?),"
        " monthly_rollup = least(monthly_rollup, ?)",
        cluster.table("last_ran"), time, time, time);
    // The marks are the table's key, so a scan that waits for another lowering finds the row moved behind it.
    if (db.execute(lower).affected_rows == 0) db.execute(lower);
}

void rewind_monthly_rollup(Connection& db, const ClusterName& cluster, Time time) {
    db.execute(Sql("update ? set monthly_rollup = least(monthly_rollup, ?)", cluster.table("last_ran"), time));
}

}  // namespace tally::storage
