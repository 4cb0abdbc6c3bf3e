#include "cli/arguments/dates.hpp"

#include "base/calendar.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/zone.hpp"

using namespace tally;

namespace {

constexpr Time now = 1'773'585'000;  // 2026-03-15T10:30:00 in New York.

}  // namespace

TEST_CASE("dates are taken as people and Slurm write them") {
    const test::Zone zone("America/New_York");
    const auto [text, meaning] = GENERATE(table<std::string, std::string>({
        {"2026-03-01", "2026-03-01T00:00:00"},
        {"2026-3-1", "2026-03-01T00:00:00"},
        {"2026-02", "2026-02-01T00:00:00"},
        {"2026-03-01T12:00", "2026-03-01T12:00:00"},
        {"2026-03-01T12", "2026-03-01T12:00:00"},
        {"2026-03-01 12:00:30", "2026-03-01T12:00:30"},
        {"2026-03-01T12:00:00Z", "2026-03-01T07:00:00"},
        {"2026-03-01T12:00+01:00", "2026-03-01T06:00:00"},
        {"03/01/26", "2026-03-01T00:00:00"},
        {"03/01/26-14:05", "2026-03-01T14:05:00"},
        {"03/01", "2026-03-01T00:00:00"},
        {"8:00PM", "2026-03-15T20:00:00"},
        {"now", "2026-03-15T10:30:00"},
        {"now-7days", "2026-03-08T10:30:00"},
        {"now-1hour", "2026-03-15T09:30:00"},
        {"now+90", "2026-03-15T10:31:30"},
        {"Yesterday", "2026-03-14T00:00:00"},
        {"uts1773585000", "2026-03-15T10:30:00"},
    }));
    CHECK(calendar::format_time(cli::parse_date(text, now)) == meaning);
}

TEST_CASE("a date that is unreadable or ambiguous is an error") {
    const std::string text = GENERATE("", "soon", "2026-02-30", "2026-13-01", "2026-03-01T25:00", "01/02/2026",
                                      "26-03-01", "now-1month", "now-99999999999days", "2026-03-01x", "uts");
    CHECK_THROWS_WITH(cli::parse_date(text, now), Containing('"' + text + "\" is not a date"));
}

TEST_CASE("a range must run forwards and hold an hour") {
    const auto hours = [](const char* from, const char* to) {
        return cli::hours_asked({.options = {{"--from", from}, {"--to", to}}}, now);
    };
    const test::Zone zone;
    CHECK(hours("now-2hours", "tomorrow").seconds() == 7'200);
    CHECK_THROWS_WITH(hours("2026-03-02", "2026-03-01"), Containing("runs backwards"));
    CHECK_THROWS_WITH(hours("2026-03-01", "2026-03-01"), Containing("--to is not included"));
}
