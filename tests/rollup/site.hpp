#pragma once

#include "rollup/run.hpp"
#include "tests/support/database.hpp"
#include "tests/support/zone.hpp"

namespace tally::test {

inline constexpr Time hour = 3'600;
inline constexpr Time day = 24 * hour;
inline constexpr Time t0 = 1'749'513'600;  // 2025-06-10T00:00:00 in UTC.

/// Cluster v100 with 100 CPUs, registered at `t0`. Times in its methods count from there.
struct Site : testing::ClusterDatabase {
    using Sql = storage::Sql;

    Site() { db.execute(Sql("insert into v100_event_table (time_start, reason, tres) values (?, '', '1=100')", t0)); }

    /// Ten CPUs on one node. An end of 0 leaves it running.
    void job(Time start, Time end, u32 association = 11, u32 reservation = 0) {
        db.execute(
            Sql("insert into v100_job_table (id_job, job_name, id_assoc, id_resv, time_submit, time_eligible,"
                " time_start, time_end, tres_alloc) values (?, 'it''s', ?, ?, ?, ?, ?, ?, '1=10,4=1')",
                ++jobs, association, reservation, t0 + start, t0 + start, t0 + start, end ? t0 + end : 0));
    }

    rollup::Report roll(Time start, Time end, rollup::Request request = {}) {
        request.start = t0 + start;
        request.end = t0 + end;
        return rollup::roll_up(connection, cluster, settings, request, observer);
    }

    /// The automatic run, as if it were `now`.
    rollup::Report catch_up(Time now) {
        return rollup::roll_up(connection, cluster, settings, {.on_purged = rollup::OnPurged::keep}, observer,
                               t0 + now);
    }

    Time number(const Sql& query) { return db.value<Time>(query).value_or(0); }

    Time cpu_seconds(std::string_view table) {
        return number(Sql("select sum(alloc_secs) from ? where id_tres = 1", cluster.table(table)));
    }

    Time hourly_mark() { return number(Sql("select hourly_rollup from v100_last_ran_table")) - t0; }

    Zone zone;
    rollup::Settings settings{.track_wckey = true};
    rollup::Observer observer;
    rollup::RetryingConnection connection{login};
    u32 jobs = 0;
};

}  // namespace tally::test
