#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/span.hpp"

namespace tally {

/// The values are Slurm's numbers.
enum class Period { hour, day, month };

/// A date without a zone, in days since 1970-01-01.
using Day = i32;

/// The successive periods that touch a span.
class Periods {
public:
    Periods(Period period, Span span);

    std::size_t size() const { return bounds_.size() - 1; }
    Span operator[](std::size_t index) const { return {bounds_[index], bounds_[index + 1]}; }
    Span whole() const { return {bounds_.front(), bounds_.back()}; }

    /// `time` must lie in `whole()`.
    std::size_t index_of(Time time) const { return std::ranges::upper_bound(bounds_, time) - bounds_.begin() - 1; }

    /// Calls `visit(index, part)` with each period's part of `span`.
    void split(Span span, const auto& visit) const {
        span = span & whole();
        if (span.empty()) return;
        for (std::size_t at = index_of(span.start); bounds_[at] < span.end; ++at) visit(at, span & (*this)[at]);
    }

private:
    std::vector<Time> bounds_;
};

}  // namespace tally

/// Hours, days and months in the process's time zone. Each kind of period covers every second exactly once, and lies
/// on the same bounds wherever a run begins. When clocks move by half an hour, that makes one short hour.
namespace tally::calendar {

Time now();

/// The start of the period that holds `time`, or of the one `steps` later.
Time floor(Period period, Time time, int steps = 0);

/// The end of the period that holds `time`.
Time next(Period period, Time time);

/// `time` if a period starts there, or else the end of its period.
Time ceil(Period period, Time time);

/// As `floor`, for the bounds of a client's query. Where the clocks show that time twice, mktime picks one of the two,
/// as it does in slurmdbd and in the client itself.
Time query_floor(Period period, Time time, int steps = 0);

/// Whether the clocks show the first hour of a day, or the first day of a month, at `time`.
bool is_first_hour(Time time);
bool is_first_day(Time time);

/// False for a number so large that it has no date.
bool has_date(Time time);

/// What the clocks show, as seconds since they showed 1970-01-01T00:00:00.
Time to_wall_clock(Time time);

/// The first moment at which the clocks show that. A time that they skip is read by the clocks before the change.
Time from_wall_clock(Time shown);

/// The local date, and its first moment.
Day day_of(Time time);
Time start_of(Day day);

/// The first day of the month that holds `day`, or of the one `steps` later.
Day first_of_month(Day day, int steps = 0);

/// `2026-03-01`, `2026-03` and `March 2026`.
std::string format_day(Day day);
std::string format_month(Day day);
std::string month_in_words(Day day);

/// Local time as Slurm prints it: `2026-03-01T12:00:00`.
std::string format_time(Time time);

/// The same with its offset from UTC, such as `+01:00`.
std::string format_zoned_time(Time time);

}  // namespace tally::calendar
