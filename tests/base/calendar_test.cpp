#include "base/calendar.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/zone.hpp"

namespace tally::calendar {

TEST_CASE("a query's bounds are the calendar's, except where the clocks show them twice") {
    const test::Zone zone(GENERATE("UTC", "America/New_York", "America/Havana", "Asia/Kolkata"));
    constexpr Time start_of_2025 = 1'735'689'600;
    for (Time time = start_of_2025; time < start_of_2025 + Time{365} * 86'400; time += 1'800 * 7) {
        for (const Period period : {Period::hour, Period::day, Period::month}) {
            const Time ours = floor(period, time), slurms = query_floor(period, time);
            if (ours != slurms) CHECK(to_wall_clock(ours) == to_wall_clock(slurms));
        }
        REQUIRE(is_first_day(floor(Period::month, time)));
    }
    CHECK(format_time(query_floor(Period::day, start_of_2025 + Time{40} * 86'400 + 43'200, -10)) ==
          "2025-01-31T00:00:00");
    CHECK_FALSE(has_date(for_ever));
}

}  // namespace tally::calendar
