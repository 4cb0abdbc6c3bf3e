#include "rollup/due_purges.hpp"
#include "rollup/purge.hpp"
#include "storage/archive/load.hpp"
#include "tests/rollup/site.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

using namespace tally;
using namespace tally::test;
using rollup::Retention;
namespace archive = storage::archive;
namespace fs = std::filesystem;

namespace {

struct Archives : Site {
    Folder folder;
    rollup::PurgePolicy policy{.jobs = {Retention::Unit::days, 1, true}, .archive_dir = folder.path()};

    void purge() { rollup::purge(connection, cluster, policy, {}, t0 + 3 * day); }
    Time rows(std::string_view table) { return number(Sql("select count(*) from ?", cluster.table(table))); }

    archive::Loaded load(const fs::path& path) {
        storage::Transaction transaction(db);
        const archive::Loaded loaded = archive::load_file(db, path);
        transaction.commit();
        return loaded;
    }

    fs::path write(const std::string& bytes) const {
        std::ofstream(folder.path() / "made", std::ios::binary) << bytes;
        return folder.path() / "made";
    }

    const fs::path job_file = folder.path() / "v100_job_table_archive_2025-06-10T00:00:00_2025-06-11T23:59:59";
};

}  // namespace

TEST_CASE_METHOD(Archives, "purged hours are refused until their jobs have been loaded back") {
    for (Time start = 0; start < 3; ++start) job(start, hour);
    job(0, 2 * day);
    job(0, 0);
    roll(0, day);
    policy.rows_per_file = 2;
    CHECK(rollup::preview_purge(db, cluster, policy, t0 + 3 * day).at(0).rows == 3);
    purge();
    CHECK(rows("job") == 2);
    CHECK(fs::status(job_file).permissions() == static_cast<fs::perms>(0600));

    CHECK(load(job_file).rows == 2);
    CHECK(load(job_file).skipped == 2);
    CHECK_THROWS_WITH(roll(0, day), Containing("purged"));
    CHECK(load(job_file.string() + ".2").rows == 1);
    CHECK(roll(0, day).changed == 0);
    CHECK(number(Sql("select count(*) from v100_job_table where job_name = 'it''s' and account is null")) == 5);
}

TEST_CASE_METHOD(Archives, "no row is deleted if its file cannot be written") {
    job(0, hour);
    policy.archive_dir = folder.path() / "missing";
    CHECK_THROWS_WITH(purge(), Containing("missing"));
    CHECK(rows("job") == 1);
}

TEST_CASE_METHOD(Archives, "a script goes with the last job that uses it") {
    job(0, hour);
    job(0, hour);
    job(0, 0);
    db.execute(
        Sql("insert into v100_job_script_table (hash_inx, last_used, script_hash, batch_script)"
            " values (1, '2025-06-01', 'a', 'own'), (2, '2025-06-01', 'b', 'shared')"));
    db.execute(Sql("update v100_job_table set script_hash_inx = least(id_job, 2)"));
    purge();
    CHECK(db.column<std::string>(Sql("select batch_script from v100_job_script_table")) ==
          std::vector<std::string>{"shared"});
    CHECK(load(folder.path() / "v100_job_script_table_archive_2025-06-01T00:00:00_2025-06-11T23:59:59").rows == 1);
}

TEST_CASE_METHOD(Archives, "a damaged archive is refused by name, with nothing loaded") {
    job(0, hour);
    job(1, hour);
    purge();
    const std::string good = read_file(job_file);
    std::string garbled = good;
    garbled[garbled.rfind("17495")] = 'x';
    std::vector<std::string> damaged{good + "x", garbled, "\x7f" + good.substr(1), "hello"};
    for (std::size_t length = 0; length < good.size(); length += 41) damaged.push_back(good.substr(0, length));
    for (const std::string& bytes : damaged) CHECK_THROWS_WITH(load(write(bytes)), Containing("/made"));
    CHECK(rows("job") == 0);
}

TEST_CASE_METHOD(Archives, "plain SQL loads under the old names and the new") {
    load(write(R"(insert into cluster_event_table (node_name, cluster, tres, period_start, period_end, reason)
        values ('n1', 'v100', '1=2', 100, 200, 'a; b'), ('n2', 'v100', '1=2', 100, 0, 'it\'s (cluster)')
        on duplicate key update period_start=VALUES(period_start), period_end=VALUES(period_end);
        -- a remark
        insert into job_table (jobid, associd, `partition`, cluster, submit, start, end, name, comp_code)
        values (7, 11, 'p', 'v100', '10', 20, 30, 'old', 0), (8, 11, 'p', 'v100', 10, 20, 30, 'gone', NULL + 1 is null)
        on duplicate key update id=LAST_INSERT_ID(id), end=VALUES(end);
        delete from job_table where cluster='v100' && jobid = 8;
        INSERT INTO "v100_step_table" (job_db_inx, id_step, step_name) VALUES (1, -5, 'batch');)"));
    CHECK(db.value<std::string>(Sql("select reason from v100_event_table where node_name = 'n2'")) == "it's (cluster)");
    CHECK(db.column<std::string>(Sql("select concat(id_job, job_name, time_end) from v100_job_table")) ==
          std::vector<std::string>{"7old30"});
    CHECK(number(Sql("select id_step from v100_step_table")) == -5);
}

TEST_CASE_METHOD(Archives, "SQL that is not history, or is cut short, loads nothing") {
    const std::string first = "insert into v100_suspend_table (job_db_inx, id_assoc) values (1, 1);\n";
    for (const char* second : {"delete from user_table;", "drop table v100_job_table;", "delete from v100_job_table",
                               "insert into job_table (cluster, jobid) values ('other', 1);",
                               "insert into v100_job_table (job_name) values (user());",
                               "insert into v100_job_table (nonsense) values (1);"}) {
        CHECK_THROWS_WITH(load(write(first + second)), Containing("line 2"));
    }
    CHECK(rows("suspend") == 0);
}

TEST_CASE_METHOD(Archives, "ArchiveScript runs in place of the purge") {
    job(0, hour);
    policy.archive_script = write("#!/bin/sh\nenv >\"$0.env\"\nexit 3\n");
    fs::permissions(policy.archive_script, fs::perms::owner_all);
    CHECK_THROWS_WITH(purge(), Containing("exited with status 3"));
    CHECK_THAT(read_file(folder.path() / "made.env"),
               Containing("SLURM_ARCHIVE_JOBS=1\n") && Containing("SLURM_ARCHIVE_CLUSTER=v100\n") &&
                   Containing("SLURM_ARCHIVE_LAST_JOB=" + std::to_string(t0 + 2 * day - 1)));
    CHECK(rows("job") == 1);
}

TEST_CASE_METHOD(Archives, "a job is not purged before it has been rolled up") {
    job(0, hour);
    catch_up(0);
    purge();
    CHECK(rows("job") == 1);
    catch_up(3 * day);
    purge();
    CHECK(rows("job") == 0);
    CHECK(cpu_seconds("assoc_usage_day") == 10 * hour);
}

TEST_CASE_METHOD(Archives, "a purge that fails or is never reached stays due until it has succeeded") {
    job(0, hour);
    const auto run_hour = [&](Time now, bool killed = false) {
        rollup::DuePurges purges(connection, cluster, policy);
        purges.note_before_rollup(t0 + now);
        const rollup::Report report = catch_up(now);
        if (!killed) purges.run(report, t0 + now);
    };
    run_hour(3 * day, true);
    policy.archive_dir = folder.path() / "missing";
    CHECK_THROWS_WITH(run_hour(3 * day), Containing("missing"));
    policy.archive_dir = folder.path();
    run_hour(3 * day + hour);
    CHECK(rows("job") == 0);

    job(0, hour);
    run_hour(3 * day + 2 * hour);
    CHECK(rows("job") == 1);

    policy.archive_script =
        write("#!/bin/sh\nenv | grep -q LAST_JOB= || exit 0\necho >>\"$0.runs\"\ntest -e \"$0.ok\"\n");
    fs::permissions(policy.archive_script, fs::perms::owner_all);
    CHECK_THROWS_WITH(run_hour(4 * day), Containing("exited with status 1"));
    std::ofstream(folder.path() / "made.ok") << "yes";
    for (const Time later : {hour, 2 * hour}) run_hour(4 * day + later);
    CHECK(read_file(folder.path() / "made.runs") == "\n\n");
}

TEST_CASE_METHOD(Archives, "SQL loads in the loose forms that slurmdbd takes") {
    db.execute(Sql("update cluster_table set deleted = 1"));
    load(
        write("insert into job_table (jobid, cluster, submit, id_array_task) values (1, 'v100', 1e3, 0xfffffffe)"
              " (2, 'v100', 10, 0)(3, 'v100', 10, 0), on duplicate key update state=VALUES(state)"));
    CHECK(
        db.column<std::string>(Sql("select concat_ws(' ', id_job, time_submit, id_array_task) from v100_job_table")) ==
        std::vector<std::string>{"1 1000 4294967294", "2 10 0", "3 10 0"});
    CHECK_THROWS_WITH(load(write("insert into job_table (jobid, cluster) values (4, 'v100')")),
                      Containing("cut short"));
}

TEST_CASE_METHOD(Archives, "a day whose archive is loaded back is whole, and the days around it are not") {
    const bool by_slurmdbd = GENERATE(false, true);
    for (Time at = 0; at < 3 * day; at += day) job(at + hour, at + 2 * hour);
    roll(0, 4 * day);
    for (Time at = 2 * day; at <= 4 * day; at += day) rollup::purge(connection, cluster, policy, {}, t0 + at);
    if (by_slurmdbd) {
        db.execute(Sql("drop table tallydbd_purges, tallydbd_purged_hours"));
        settings.purge = policy;
        rollup::note_inherited_purges(db, policy);
    }
    CHECK(load(folder.path() / "v100_job_table_archive_2025-06-11T00:00:00_2025-06-11T23:59:59").rows == 1);
    CHECK(roll(day, 2 * day).changed == 0);
    CHECK_THROWS_WITH(roll(0, day), Containing("purged"));
    CHECK_THROWS_WITH(roll(2 * day, 3 * day), Containing("purged"));
    CHECK(cpu_seconds("assoc_usage_day") == 30 * hour);
}

TEST_CASE_METHOD(Archives, "rows that release 0.2.0 purged count until they are all back") {
    job(0, hour);
    roll(0, day);
    purge();
    db.execute(Sql("drop table tallydbd_purged_hours"));
    CHECK_THROWS_WITH(roll(0, day), Containing("purged"));
    storage::prepare_schema(db, {});
    load(job_file);
    CHECK(number(Sql("select rows_gone from tallydbd_purges")) == 0);
    CHECK(roll(0, day).changed == 0);
}
