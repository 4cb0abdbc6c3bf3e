#pragma once

#include "base/calendar.hpp"
#include "cli/arguments/command.hpp"

namespace tally::cli {

/// A time as people and Slurm write it, in the local zone unless it names one. Throws if it is anything else.
Time parse_date(std::string_view text, Time now);

/// The seconds in a length of time such as `90minutes`, `36h` or `2days`. None if it is anything else.
std::optional<Time> parse_duration(std::string_view text);

inline const Option from_option{"--from", "DATE", "Such as 2026-03-01, 2026-03-01T12:00 or now-7days", true};
inline const Option to_option{"--to", "DATE", "The end, which is not included", true};

/// From `--from` to `--to`, either of which defaults to its end of `otherwise`. Throws if it runs backwards.
Span range_asked(const Invocation& invocation, Time now, Span otherwise);

/// The whole hours from `--from` to `--to`, up to now. Throws if there are none.
Span hours_asked(const Invocation& invocation, Time now);

}  // namespace tally::cli
