#pragma once

#include "protocol/messages.hpp"

/// The request with the smallest reply that asks a controller which jobs it knows. PrivateData hides none of them.
namespace tally::protocol {

/// Asks for all jobs.
struct JobStatesQuery {
    u32 selector_count = 0;
};

struct KnownJob {
    u32 job_id = 0;
    u32 array_job_id = 0;
    u32 array_task_id = no_val;
    Bitmap array_tasks;
    u32 het_job_id = 0;
    u32 state = 0;
};

}  // namespace tally::protocol
