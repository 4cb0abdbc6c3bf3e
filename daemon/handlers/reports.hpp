#pragma once

#include "daemon/session/call.hpp"
#include "protocol/reports.hpp"

/// What `tallyctl usage` and `tallyctl jobs` ask for. These check the rights, and reports/ does the work.
namespace tally::daemon {

protocol::UsageReport get_usage_report(Call& call, const protocol::UsageReportQuery& query);
protocol::JobPage get_job_page(Call& call, const protocol::JobPageQuery& query);

}  // namespace tally::daemon
