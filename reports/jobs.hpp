#pragma once

#include "reports/source.hpp"

namespace tally::reports {

/// One page of an export of jobs. `oldest_write` is when the oldest write that may still be uncommitted began, as far
/// as the caller knows.
protocol::JobPage job_page(const Source& source, const protocol::JobPageQuery& query, Time oldest_write);

}  // namespace tally::reports
