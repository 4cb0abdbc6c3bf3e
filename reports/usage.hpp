#pragma once

#include "reports/source.hpp"

namespace tally::reports {

/// The TRES-seconds of every run of every job up to this second, from one snapshot of the job tables.
protocol::UsageReport sum_usage(const Source& source, const protocol::UsageReportQuery& query);

}  // namespace tally::reports
