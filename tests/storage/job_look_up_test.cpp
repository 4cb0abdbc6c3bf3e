#include <fmt/format.h>

#include "storage/history/jobs/query.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/database.hpp"

using namespace tally;
using namespace tally::protocol;
using namespace tally::storage;

namespace {

/// One job, which is asked for alone and in a list.
struct LookUp : testing::ClusterDatabase {
    LookUp() {
        db.execute(
            Sql("insert into v100_job_table (job_db_inx, id_job, job_name, account, `partition`, wckey, id_assoc,"
                " constraints, time_submit, time_eligible, time_start, time_end, state, timelimit, nodes_alloc,"
                " tres_alloc) values (70, 7, 'n', 'a', 'p', 'w', 0, 'c', 100, 100, 200, 900, 3, 5, 1, '1=2')"));
    }

    void add_step(i32 id, Time start = 200, Time end = 900) {
        db.execute(
            Sql("insert into v100_step_table (job_db_inx, id_step, step_name, nodelist, nodes_alloc, state, task_cnt,"
                " time_start, time_end) values (70, ?, 's', 'n1', 9, 5, 1, ?, ?)",
                id, start, end));
    }

    std::string shown(const JobQuery& query) {
        std::string text;
        jobs::for_each_job(db, query, {}, 1'000, [&](const Job& job) {
            text += fmt::format("{}:{}", job.job_id, job.state);
            for (const Step& step : job.steps) text += fmt::format(" {}", static_cast<i32>(step.id.step_id));
        });
        return text;
    }

    std::string both_ways(JobQuery query, u32 step = no_val) {
        query.jobs = List<JobSelector>({{.id = {.job_id = 7, .step_id = step}}});
        const std::string alone = shown(query);
        query.jobs->push_back({.id = {.job_id = 999}});
        CHECK(shown(query) == alone);
        return alone;
    }
};

List<std::string> only(const char* text) { return std::vector<std::string>{text}; }

}  // namespace

TEST_CASE_METHOD(LookUp, "one job comes with all its steps in order, however many") {
    CHECK(both_ways({}) == "7:3");
    std::string expected = "7:3 -5";
    add_step(-5);
    for (i32 step = 0; step < 20; ++step) {
        add_step(step);
        expected += fmt::format(" {}", step);
        CHECK(both_ways({}) == expected);
    }
}

TEST_CASE_METHOD(LookUp, "steps are chosen by id and by window, and the job stays") {
    add_step(0, 200, 300);
    add_step(1, 500, 600);
    CHECK(both_ways({}, 1) == "7:3 1");
    CHECK(both_ways({.usage_start = 400}) == "7:3 1");
    CHECK(both_ways({.usage_start = 700}) == "7:3");
    CHECK(both_ways({.flags = job_query_flag::no_steps}) == "7:3");
    CHECK(both_ways({.flags = job_query_flag::script}) == "7:3 0 1");
}

TEST_CASE_METHOD(LookUp, "filters apply to the job's columns, not to its steps'") {
    add_step(0);
    const JobQuery all{.accounts = only("a"),
                       .assoc_ids = only("0"),
                       .constraints = only("c"),
                       .cpus_min = 2,
                       .job_flags = 0,
                       .gids = only("0"),
                       .names = only("n"),
                       .nodes_min = 1,
                       .partitions = only("p"),
                       .qos_ids = only("0"),
                       .reasons = only("0"),
                       .resv_ids = only("0"),
                       .time_limit_min = 5,
                       .uids = only("0"),
                       .wckeys = only("w")};
    CHECK(both_ways(all) == "7:3 0");
    CHECK(both_ways({.nodes_min = 9}).empty());
    CHECK(both_ways({.resv_names = only("r")}).empty());
    for (const char* state : {"0", "1", "3"})
        CHECK(both_ways({.states = only(state), .usage_end = 950, .usage_start = 150}).starts_with("7:"));
    for (const char* state : {"2", "5"})
        CHECK(both_ways({.states = only(state), .usage_end = 950, .usage_start = 150}).empty());
}
