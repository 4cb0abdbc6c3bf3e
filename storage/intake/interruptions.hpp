#pragma once

#include "protocol/controller.hpp"
#include "storage/intake/context.hpp"

/// Records that act on a job together with its steps.
namespace tally::storage::intake {

void store_suspend(Context& context, const protocol::JobSuspend& record);

/// A controller that started without its saved state has forgotten every job. They end at `time`, as cancelled.
void end_unfinished_jobs(Context& context, Time time);

}  // namespace tally::storage::intake
