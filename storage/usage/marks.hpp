#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage {

/// Lowers the marks in last_ran_table, so that the next automatic rollup begins no later than `time`. Call it last in
/// the transaction that changes a record.
///
/// Call it even if the marks seem low enough already. It locks their row until the commit, so a rollup that is about to
/// pass `time` either waits and then finds the record, or has passed and is set back.
void rewind_rollup(Connection& db, const ClusterName& cluster, Time time);

/// Has the next automatic rollup sum the months from `time` on again, from their stored days.
void rewind_monthly_rollup(Connection& db, const ClusterName& cluster, Time time);

}  // namespace tally::storage
