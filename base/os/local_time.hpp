#pragma once

#include "base/types.hpp"

namespace tally::os {

/// The start of the local day that holds `time`, or of the one `days` later.
Time local_midnight(Time time, int days = 0);

/// The start of the local hour that holds `time`; `time` itself if the clocks were moved within that hour.
Time local_hour_start(Time time);

int local_day_of_month(Time time);

/// As Slurm prints a time: 2026-03-01T12:00:00.
std::string local_time_text(Time time);

}  // namespace tally::os
