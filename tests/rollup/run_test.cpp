#include <future>
#include <random>
#include <thread>

#include "base/calendar.hpp"
#include "storage/change.hpp"
#include "storage/usage/marks.hpp"
#include "tests/rollup/site.hpp"
#include "tests/support/catch.hpp"

using namespace std::chrono_literals;
using namespace tally;
using namespace tally::test;
using rollup::OnPurged;
using storage::Connection;
using storage::Transaction;

TEST_CASE_METHOD(Site, "rolling again removes stale rows, refreshes parents, and writes nothing twice") {
    job(0, 0);
    roll(0, 21 * day);
    CHECK(cpu_seconds("assoc_usage_month") == 210 * day);

    db.execute(Sql("update v100_job_table set time_end = ?", t0 + 20 * day + hour));
    CHECK(roll(20 * day + hour, 20 * day + 3 * hour, {.dry_run = true}).removed == 2 * 6);
    CHECK(cpu_seconds("assoc_usage_hour") == 210 * day);
    roll(20 * day + hour, 20 * day + 3 * hour);
    for (const char* table : {"assoc_usage_hour", "qos_usage_day", "wckey_usage_month", "usage_month"}) {
        CHECK(cpu_seconds(table) == 210 * day - 20 * hour);
    }
    roll(0, 21 * day);
    const rollup::Report again = roll(0, 21 * day);
    CHECK(again.added + again.changed + again.removed == 0);
    CHECK(cpu_seconds("assoc_usage_month") == 200 * day + 10 * hour);
}

TEST_CASE_METHOD(Site, "a day or month is never summed over hours that were not rolled") {
    job(0, 2 * day);
    roll(20 * day + 12 * hour, 21 * day);
    CHECK(cpu_seconds("assoc_usage_month") == 20 * day);
}

TEST_CASE_METHOD(Site, "any order of partial runs ends as one run over the final records") {
    std::mt19937 random(GENERATE(1, 2));
    const auto moment = [&] { return static_cast<Time>(18 * day + random() % (5 * day)); };
    db.execute(
        Sql("insert into v100_resv_table (id_resv, resv_name, assoclist, time_start, time_end, tres)"
            " values (1, 'r', '11,12', ?, ?, '1=30')",
            t0 + 18 * day + 77, t0 + 22 * day));
    for (Time now = 19 * day; now <= 24 * day; now += 20 * hour) {
        for (int count = 0; count < 3; ++count) {
            const Time start = moment();
            job(start, start + static_cast<Time>(random() % day) + 1, 11 + random() % 3, random() % 2);
            storage::rewind_rollup(db, cluster, t0 + start);
        }
        catch_up(now);
    }
    const auto unused = [&] { return db.value<double>(Sql("select unused_wall from v100_resv_table")); };
    const auto unused_before = unused();
    observer.changes = [](rollup::Subject subject, Period period, const rollup::Changes& changes) {
        for (const auto& rows : {changes.written, changes.removed}) {
            for (const auto* row : rows) {
                FAIL_CHECK(storage::usage::table_name(subject, period) << " at " << calendar::format_time(row->start));
            }
        }
    };
    roll(0, 24 * day);
    CHECK(unused() == unused_before);
    CHECK(cpu_seconds("assoc_usage_month") > 0);
}

TEST_CASE_METHOD(Site, "the automatic run moves the marks, and stops short of the future") {
    job(0, 0);
    catch_up(day + hour + 5);
    CHECK(hourly_mark() == day + hour);
    CHECK(cpu_seconds("assoc_usage_hour") == 250 * hour);
    CHECK(cpu_seconds("assoc_usage_day") == 10 * day);
    settings.disabled = true;
    catch_up(2 * day);
    CHECK(hourly_mark() == 2 * day);
    CHECK(cpu_seconds("assoc_usage_hour") == 250 * hour);
}

TEST_CASE_METHOD(Site, "a lowering made during a run is kept") {
    observer.progress = [&](Span, Time reached) {
        if (reached == t0 + day) storage::rewind_rollup(db, cluster, t0 + 5);
    };
    catch_up(3 * day);
    CHECK(hourly_mark() == 5);
}

TEST_CASE_METHOD(Site, "a record that commits between the snapshot and the marks is not lost") {
    catch_up(hour);
    Transaction intake(db);
    job(hour + 10, hour + 20);
    storage::rewind_rollup(db, cluster, t0 + hour + 10);
    auto running = std::async([&] { catch_up(2 * hour); });
    CHECK(running.wait_for(300ms) == std::future_status::timeout);
    intake.commit();
    running.get();
    CHECK(hourly_mark() == hour);
    catch_up(2 * hour);
    CHECK(cpu_seconds("assoc_usage_hour") == 100);
}

TEST_CASE_METHOD(Site, "a record that commits after its chunk was read ahead is not lost") {
    observer.progress = [&](Span, Time reached) {
        if (reached != t0 + day) return;
        std::this_thread::sleep_for(300ms);  // The next chunk has been read by then.
        job(day + 10, day + 20);
        storage::rewind_rollup(db, cluster, t0 + day + 10);
    };
    catch_up(3 * day);
    observer.progress = {};
    catch_up(3 * day);
    CHECK(cpu_seconds("assoc_usage_day") == 100);
}

TEST_CASE_METHOD(Site, "the result is the same with a second connection, without one, and when one is refused") {
    job(0, 20 * day, 11, 1);
    db.execute(
        Sql("insert into v100_resv_table (id_resv, resv_name, assoclist, time_start, time_end, tres)"
            " values (1, 'r', '11', ?, ?, '1=10')",
            t0, t0 + 25 * day));
    const std::string_view second_connection = GENERATE("used", "refused");
    int logins = 0;
    storage::Login counted = login;
    counted.password = [&]() -> std::string { return ++logins > 1 && second_connection == "refused" ? "wrong" : ""; };
    rollup::RetryingConnection own(counted);

    rollup::roll_up(own, cluster, settings, {}, observer, t0 + 30 * day);
    CHECK(logins > 1);
    CHECK(hourly_mark() == 30 * day);
    CHECK(cpu_seconds("assoc_usage_day") == 250 * day);
    CHECK(db.value<double>(Sql("select unused_wall from v100_resv_table")) == 5.0 * day);
}

TEST_CASE_METHOD(Site, "a rollup sees each stored row once") {
    constexpr u32 associations = 150;  // With two TRES each, more than any one statement reads.
    for (u32 id = 1; id <= associations; ++id) job(0, 2 * hour, id);
    roll(0, day);
    db.execute(Sql("update v100_assoc_usage_hour_table set alloc_secs = 1"));

    const rollup::Report again = roll(0, day);
    CHECK(again.changed == associations * 2 * 2);
    CHECK(again.added + again.removed == 0);
    CHECK(cpu_seconds("assoc_usage_hour") == associations * 20 * hour);
}

TEST_CASE_METHOD(Site, "a chunk that meets a lock is redone, and holds up no job record meanwhile") {
    if (db.query(Sql("show variables like 'innodb_snapshot_isolation'")).next()) {
        connection.db().execute(Sql("set session innodb_snapshot_isolation = ?", GENERATE(0, 1)));
    }
    job(0, hour);
    catch_up(0);
    Connection rival(login);
    Transaction in_the_way(rival);
    rival.execute(Sql("insert into v100_qos_usage_hour_table values (0, 0, 0, 11, 0, 1, ?, 7)", t0));
    auto running = std::async([&] { catch_up(hour); });
    CHECK(running.wait_for(2'500ms) == std::future_status::timeout);

    db.limit_lock_waits(1s);
    std::ignore = storage::commit_change(db, "slurm", [&](storage::Change&) {
        job(0, hour, 12);
        storage::rewind_rollup(db, cluster, t0);
    });
    in_the_way.commit();
    running.get();
    catch_up(hour);
    CHECK(cpu_seconds("qos_usage_hour") == 20 * hour);
}

TEST_CASE_METHOD(Site, "two rollups never interleave, and one that waits can be stopped at once") {
    std::stop_source stop;
    rollup::RetryingConnection other(login, stop.get_token());
    bool entered = false;
    connection.exclusively(cluster, [&] {
        auto waiting = std::async([&] { other.exclusively(cluster, [&] { entered = true; }); });
        CHECK(waiting.wait_for(200ms) == std::future_status::timeout);
        stop.request_stop();
        CHECK(waiting.wait_for(500ms) == std::future_status::ready);
        CHECK_THROWS(waiting.get());
    });
    CHECK_FALSE(entered);
}

TEST_CASE_METHOD(Site, "usage whose jobs something else has purged is recognised and kept") {
    job(0, hour);
    job(0, 3 * day, 12);
    roll(0, 3 * day);
    db.execute(Sql("delete from v100_job_table where id_job = 1"));
    CHECK_THROWS_WITH(roll(0, 3 * day), Containing("before 2025-06-10T01:00:00 were purged"));
    CHECK(roll(0, 3 * day, {.on_purged = OnPurged::keep}).kept_before == t0 + hour);
    CHECK(cpu_seconds("assoc_usage_day") == 30 * day + 10 * hour);
    roll(0, 3 * day, {.on_purged = OnPurged::overwrite});
    CHECK(cpu_seconds("assoc_usage_day") == 30 * day);
}

TEST_CASE_METHOD(Site, "where Slurm may have purged events, late jobs still reach their associations") {
    catch_up(day);
    settings.purge.events = {rollup::Retention::Unit::hours, 1};
    job(0, hour);
    storage::rewind_rollup(db, cluster, t0);
    catch_up(day);
    CHECK(cpu_seconds("assoc_usage_day") == 10 * hour);
    CHECK(cpu_seconds("usage_day") == 0);
}

TEST_CASE_METHOD(Site, "days of another time zone are replaced only on request") {
    job(12 * hour, 13 * hour);
    roll(0, 2 * day);
    zone.set("Europe/Berlin");
    CHECK_THROWS_WITH(roll(0, 2 * day), Containing("another time zone"));
    roll(0, 2 * day, {.change_zone = true});
    CHECK(cpu_seconds("assoc_usage_day") == 10 * hour);
    CHECK(number(Sql("select max(time_start) from v100_assoc_usage_day_table")) == t0 - 2 * hour);
}

TEST_CASE_METHOD(Site, "the ordinary hourly run does not read history, nor does one after a late record") {
    constexpr Time hours = 20 * 24;
    db.execute(
        Sql("insert into v100_job_table (id_job, id_assoc, id_wckey, time_eligible, time_start, time_end,"
            " tres_alloc) select seq, seq % 5, seq % 5, @t := ? + seq * 360, @t, @t + 60, '1=1,4=1'"
            " from seq_0_to_4799",
            t0));
    db.execute(
        Sql("insert into v100_event_table (node_name, state, tres, time_start, time_end)"
            " select 'n1', 1, '1=1', @t := ? + seq * 360, @t + 60 from seq_0_to_4799",
            t0));
    catch_up((hours - 2) * hour);
    const auto rows_read = [&] {
        return *connection.db().value<i64>(
            Sql("select cast(sum(variable_value) as signed) from"
                " information_schema.session_status where variable_name in"
                " ('handler_read_next', 'handler_read_prev', 'handler_read_key',"
                " 'handler_read_rnd_next', 'handler_icp_attempts')"));
    };
    const i64 first = rows_read();
    const i64 of_asking = rows_read() - first;
    CHECK(catch_up((hours - 1) * hour).added == 31);
    CHECK(rows_read() - first - 2 * of_asking < 400);

    storage::rewind_rollup(db, cluster, t0 + (hours - 3) * hour);
    const i64 second = rows_read();
    CHECK(catch_up((hours - 1) * hour).added == 0);
    CHECK(rows_read() - second - of_asking < 2'000);
}

TEST_CASE_METHOD(Site, "the next automatic run makes up for one that ended just after a commit") {
    const auto die_at = [&](Period period) {
        observer.changes = [period](rollup::Subject, Period written, const rollup::Changes& changes) {
            if (written == period && !changes.written.empty()) throw std::runtime_error("killed");
        };
    };
    die_at(Period::hour);
    CHECK_THROWS_WITH(catch_up(2 * hour), "killed");
    REQUIRE(hourly_mark() == 2 * hour);
    job(0, hour);  // As if it came between the snapshot and the commit, and so found no mark to lower.
    observer = {};
    catch_up(22 * day);
    CHECK(cpu_seconds("assoc_usage_month") == 10 * hour);

    job(hour, 2 * hour);
    die_at(Period::day);
    CHECK_THROWS_WITH(roll(0, day), "killed");
    observer = {};
    catch_up(22 * day);
    CHECK(cpu_seconds("assoc_usage_month") == 20 * hour);
}

TEST_CASE_METHOD(Site, "neither a correction nor a Purge setting alone is taken for a purge") {
    settings.purge.jobs = settings.purge.suspends = settings.purge.reservations = {rollup::Retention::Unit::days, 1};
    job(5 * hour, 9 * hour, 0);
    roll(0, day, {.on_purged = OnPurged::overwrite});
    db.execute(Sql("update v100_job_table set id_assoc = 12"));
    roll(0, day);
    CHECK(number(Sql("select sum(alloc_secs) from v100_assoc_usage_day_table where id = 12 and id_tres = 1")) ==
          40 * hour);

    SECTION("purged suspensions") {
        settings.purge.reservations = {};
        db.execute(Sql("insert into v100_suspend_table (job_db_inx, time_start, time_end) values (1, ?, ?)",
                       t0 + 6 * hour, t0 + 7 * hour));
        db.execute(Sql("update v100_job_table set time_suspended = ?", hour));
        roll(0, day);
        db.execute(Sql("delete from v100_suspend_table"));
        CHECK_THROWS_WITH(roll(0, day), Containing("before 2025-06-10T07:00:00 were purged"));
    }
    SECTION("a purged reservation") {
        settings.purge.suspends = {};
        db.execute(
            Sql("insert into v100_resv_table (id_resv, assoclist, time_start, time_end, tres) values (1, '12', ?, ?, "
                "'1=20')",
                t0, t0 + hour));
        roll(0, day);
        db.execute(Sql("delete from v100_resv_table"));
        CHECK_THROWS_WITH(roll(0, day), Containing("before 2025-06-10T01:00:00 were purged"));
    }
}

TEST_CASE_METHOD(Site, "the oldest job may be corrected downwards, unless older usage shows a purge") {
    const bool purged = GENERATE(false, true);
    job(0, hour);
    job(5 * hour, 9 * hour);
    if (!purged) db.execute(Sql("delete from v100_job_table where id_job = 1"));
    roll(0, day);
    db.execute(Sql("delete from v100_job_table where id_job = 1"));
    db.execute(Sql("update v100_job_table set time_start = time_start + ?", 2 * hour));
    if (purged) {
        CHECK_THROWS_WITH(roll(5 * hour, day), Containing("purged"));
    } else {
        roll(0, day);
        CHECK(cpu_seconds("assoc_usage_day") == 20 * hour);
    }
}
