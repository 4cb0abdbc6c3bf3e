#include "tests/rollup/reference.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/zone.hpp"

using namespace tally;
using namespace tally::rollup;
using usage::Event;

namespace {

constexpr Time june_10 = 1'749'513'600;
constexpr Time hour = 3'600;

usage::Records registered() { return {.events = {{Event::Kind::registration, {0, for_ever}, "", {{1, 100}}}}}; }

Usage first_hour(const usage::Records& records, UsageRules rules = UsageRules::slurm) {
    return hourly_usage(records, Periods(Period::hour, {june_10, june_10 + hour}), rules);
}

}  // namespace

TEST_CASE_METHOD(test::Zone, "the sweep agrees with counting every second") {
    const unsigned seed = GENERATE(range(0U, 24U));
    const UsageRules rules = seed % 2 || seed % 4 == 0 ? UsageRules::exact : UsageRules::slurm;
    const Periods hours(Period::hour, {june_10, june_10 + 3 * hour});
    const usage::Records records = test::random_records(seed, hours.whole());
    const Usage swept = hourly_usage(records, hours, rules);
    const Usage counted = test::usage_by_the_second(records, hours, rules);
    for (const Subject subject : usage::subjects) {
        CAPTURE(seed, subject);
        CHECK((swept[subject] == counted[subject]));
    }
    CHECK_FALSE(counted[Subject::cluster].empty());
}

TEST_CASE("hours do not depend on how a range is split, and sum to days and months") {
    const test::Zone zone(GENERATE("America/New_York", "Asia/Kolkata", "Australia/Lord_Howe"));
    const unsigned seed = GENERATE(range(0U, 4U));
    const UsageRules rules = seed < 2 ? UsageRules::slurm : UsageRules::exact;
    const Periods days(Period::day, {1'759'400'000, 1'762'300'000});  // From 2 October to 5 November 2025.
    const Periods months(Period::month, days.whole());
    const Periods hours(Period::hour, days.whole());
    const usage::Records records = test::random_records(seed, hours.whole());
    const Time cut = hours[(seed + 1) * 131].start;

    const Usage whole = hourly_usage(records, hours, rules);
    const Usage early = hourly_usage(records, Periods(Period::hour, {hours.whole().start, cut}), rules);
    const Usage late = hourly_usage(records, Periods(Period::hour, {cut, hours.whole().end}), rules);
    for (const Subject subject : usage::subjects) {
        CHECK((merged(early[subject], late[subject]) == whole[subject]));
        CHECK((sum_into(months, sum_into(days, whole[subject])) == sum_into(months, whole[subject])));
    }
}

TEST_CASE_METHOD(test::Zone, "sums stop at the largest number, and do not wrap") {
    usage::Records records = registered();
    records.jobs.assign(2, {.association = 1, .eligible = 1, .start = 1, .tres = {{2, u64{1} << 60}}});
    records.jobs.push_back({.eligible = 1, .waiting_cpus = 600'000});
    const Usage usage = first_hour(records);
    CHECK(usage[Subject::association].at(0).amounts.alloc == infinite64);
    CHECK(usage[Subject::cluster].at(0).amounts.planned == 100 * hour);
    CHECK(usage[Subject::cluster].at(0).amounts.over == (600'000 - 100) * hour);
}

TEST_CASE_METHOD(test::Zone, "under Slurm's rules, one node's outage hides that the controller was away") {
    usage::Records records = registered();
    records.events.push_back({Event::Kind::controller_away, {june_10, june_10 + hour}, "", {{1, 100}}});
    records.events.push_back({Event::Kind::node_down, {june_10, june_10 + hour}, "n1", {{1, 10}}});
    CHECK(first_hour(records)[Subject::cluster].at(0).amounts.down == 10 * hour);
    CHECK(first_hour(records, UsageRules::exact)[Subject::cluster].at(0).amounts.down == 100 * hour);
}
