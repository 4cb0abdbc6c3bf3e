#include "base/calendar.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/zone.hpp"

using namespace tally;
using namespace tally::rollup;

namespace {

constexpr Span year_2025{1'735'689'600, 1'767'225'600};
constexpr Time november_2 = 1'762'041'600;  // Midnight in UTC.

}  // namespace

TEST_CASE("periods cover each second once, and nest, in every kind of zone") {
    const char* name = GENERATE("UTC", "America/New_York", "Asia/Kolkata", "Asia/Kathmandu", "Australia/Lord_Howe",
                                "America/Havana", "America/Santiago", "Pacific/Chatham", "CET-1CEST,M3.5.0,M10.5.0/3");
    const test::Zone zone(name);
    CAPTURE(name);
    for (const Period period : usage::periods) {
        const Periods all(period, year_2025);
        std::size_t wrong = 0;
        for (std::size_t at = 0; at < all.size(); ++at) {
            const Span one = all[at];
            wrong += one.empty() || calendar::floor(period, one.start) != one.start ||
                     calendar::floor(period, one.end - 1) != one.start ||
                     calendar::next(period, one.end - 1) != one.end ||
                     calendar::floor(Period::hour, one.start) != one.start;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("clock changes make periods of their true length") {
    const auto length = [](Period period, Time time) {
        return calendar::next(period, time) - calendar::floor(period, time);
    };
    test::Zone zone("America/New_York");
    CHECK(length(Period::day, november_2 + 12 * 3600) == 25 * 3600);
    CHECK(calendar::floor(Period::hour, november_2 + 6 * 3600 + 5) == november_2 + 6 * 3600);
    zone.set("America/Havana");
    CHECK(calendar::floor(Period::day, november_2 + 9 * 3600) == november_2 + 4 * 3600);
    zone.set("Australia/Lord_Howe");
    CHECK(length(Period::hour, 1'759'591'800) == 1800);
    CHECK(calendar::format_time(1'759'591'800) == "2025-10-05T02:30:00");
    CHECK(calendar::format_zoned_time(1'759'591'800) == "2025-10-05T02:30:00+11:00");
}

TEST_CASE("a purge reaches back from the start of the current period") {
    const test::Zone zone;
    const Time now = november_2 + 5'000;
    CHECK(calendar::format_time(purge_cutoff({Retention::Unit::hours, 2}, now)) == "2025-11-01T23:00:00");
    CHECK(calendar::format_time(purge_cutoff({Retention::Unit::days, 2}, now)) == "2025-10-31T00:00:00");
    CHECK(calendar::format_time(purge_cutoff({Retention::Unit::months, 12}, now)) == "2024-11-01T00:00:00");
    CHECK(purge_cutoff({Retention::Unit::months, 65'535}, now) < 0);
}
