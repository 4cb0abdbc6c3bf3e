#include "base/calendar.hpp"

#include <fmt/compile.h>

#include <array>
#include <chrono>
#include <ctime>

namespace tally::calendar {
namespace {

namespace chrono = std::chrono;

constexpr Time hour_seconds = 3'600;
constexpr Time day_seconds = 86'400;

Time round_down(Time time, Time unit) { return time - (time % unit + unit) % unit; }

std::tm local_parts(Time time) {
    const std::time_t seconds = time;
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    return parts;
}

/// Writes up to 26 characters, and returns their end.
char* write_parts(char* to, const std::tm& parts) {
    return fmt::format_to(to, FMT_COMPILE("{}-{:02}-{:02}T{:02}:{:02}:{:02}"), parts.tm_year + 1900, parts.tm_mon + 1,
                          parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

Time offset_at(Time time) { return local_parts(time).tm_gmtoff; }

/// Whether the local hours of two moments lie on the same minutes of UTC.
bool same_grid(Time one, Time other) { return (offset_at(one) - offset_at(other)) % hour_seconds == 0; }

/// The first moment after `early` that lies on the grid of `late`.
Time grid_change(Time early, Time late) {
    while (late - early > 1) {
        const Time middle = early + (late - early) / 2;
        (same_grid(middle, late) ? late : early) = middle;
    }
    return late;
}

/// The start of the day or month that lies `steps` after the one that holds `time`.
Time step(Period period, Time time, int steps) {
    const Time midnight = round_down(to_wall_clock(time), day_seconds);
    if (period == Period::day) return from_wall_clock(midnight + steps * day_seconds);
    return start_of(first_of_month(day_of(time), steps));
}

std::string format_date(Day day, const char* format) {
    const std::time_t midnight = day * day_seconds;
    std::tm parts{};
    ::gmtime_r(&midnight, &parts);
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

Time hour_on_own_grid(Time time) { return round_down(to_wall_clock(time), hour_seconds) - offset_at(time); }

}  // namespace

Time now() { return chrono::system_clock::to_time_t(chrono::system_clock::now()); }

Time to_wall_clock(Time time) { return time + offset_at(time); }

Time from_wall_clock(Time shown) {
    const Time by_earlier_clocks = shown - offset_at(shown - day_seconds);
    const Time by_later_clocks = shown - offset_at(shown + day_seconds);
    const bool only_later = to_wall_clock(by_earlier_clocks) != shown && to_wall_clock(by_later_clocks) == shown;
    return only_later ? by_later_clocks : by_earlier_clocks;
}

Time floor(Period period, Time time, int steps) {
    if (period != Period::hour) return step(period, time, steps);
    const Time start = hour_on_own_grid(time);
    return (same_grid(start, time) ? start : grid_change(start, time)) + steps * hour_seconds;
}

Time next(Period period, Time time) {
    if (period != Period::hour) return step(period, time, 1);
    const Time end = hour_on_own_grid(time) + hour_seconds;
    return same_grid(time, end) ? end : grid_change(time, end);
}

Time ceil(Period period, Time time) { return floor(period, time) == time ? time : next(period, time); }

Time query_floor(Period period, Time time, int steps) {
    std::tm parts = local_parts(time);
    parts.tm_min = parts.tm_sec = 0;
    if (period != Period::hour) parts.tm_hour = 0;
    if (period == Period::month) parts.tm_mday = 1;
    (period == Period::hour ? parts.tm_hour : period == Period::day ? parts.tm_mday : parts.tm_mon) += steps;
    parts.tm_isdst = -1;
    return std::mktime(&parts);
}

bool is_first_hour(Time time) { return local_parts(time).tm_hour == 0; }

bool is_first_day(Time time) { return local_parts(time).tm_mday == 1; }

bool has_date(Time time) {
    const std::time_t seconds = time;
    std::tm parts{};
    return ::localtime_r(&seconds, &parts) != nullptr;
}

Day day_of(Time time) { return static_cast<Day>(round_down(to_wall_clock(time), day_seconds) / day_seconds); }

Time start_of(Day day) { return from_wall_clock(day * day_seconds); }

Day first_of_month(Day day, int steps) {
    const chrono::year_month_day date{chrono::sys_days(chrono::days(day))};
    const chrono::sys_days first((date.year() / date.month() + chrono::months(steps)) / 1);
    return static_cast<Day>(first.time_since_epoch().count());
}

std::string format_day(Day day) { return format_date(day, "%F"); }

std::string format_month(Day day) { return format_date(day, "%Y-%m"); }

std::string month_in_words(Day day) { return format_date(day, "%B %Y"); }

std::string format_time(Time time) {
    std::array<char, 48> text;
    return {text.data(), write_parts(text.data(), local_parts(time))};
}

std::string format_zoned_time(Time time) {
    const std::tm parts = local_parts(time);
    const long minutes = std::abs(parts.tm_gmtoff) / 60;
    std::array<char, 48> text;
    char* end = fmt::format_to(write_parts(text.data(), parts), FMT_COMPILE("{}{:02}:{:02}"),
                               parts.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
    return {text.data(), end};
}

}  // namespace tally::calendar

tally::Periods::Periods(Period period, Span span) : bounds_{calendar::floor(period, span.start)} {
    while (!span.empty() && bounds_.back() < span.end) bounds_.push_back(calendar::next(period, bounds_.back()));
}
