#pragma once

#include "protocol/jobs.hpp"

namespace tally::storage {

/// The part of the step table's column list that writing and reading share.
void task_stats_columns(auto& column, Is<protocol::TaskStats> auto& in, Is<protocol::TaskStats> auto& out) {
    column("tres_usage_in_ave", in.average);
    column("tres_usage_in_max", in.max);
    column("tres_usage_in_max_nodeid", in.max_node);
    column("tres_usage_in_max_taskid", in.max_task);
    column("tres_usage_in_min", in.min);
    column("tres_usage_in_min_nodeid", in.min_node);
    column("tres_usage_in_min_taskid", in.min_task);
    column("tres_usage_in_tot", in.total);
    column("tres_usage_out_ave", out.average);
    column("tres_usage_out_max", out.max);
    column("tres_usage_out_max_nodeid", out.max_node);
    column("tres_usage_out_max_taskid", out.max_task);
    column("tres_usage_out_min", out.min);
    column("tres_usage_out_min_nodeid", out.min_node);
    column("tres_usage_out_min_taskid", out.min_task);
    column("tres_usage_out_tot", out.total);
}

}  // namespace tally::storage
