#pragma once

#include <chrono>

#include "storage/usage/table.hpp"

/// How far rollups have got, and the lock that keeps rollups and purges from overlapping.
namespace tally::storage::usage {

/// The row of last_ran_table: usage is complete before these times. Late records lower them.
using Marks = ByPeriod<Time>;

std::optional<Marks> read_marks(Connection& db, const ClusterName& cluster);
void create_marks(Connection& db, const ClusterName& cluster, Time time);

/// Does nothing, and returns false, if the marks are no longer `expected`.
bool replace_marks(Connection& db, const ClusterName& cluster, const Marks& expected, const Marks& next);

/// The server releases the lock when the connection ends, so a process that is killed does not leave it behind.
bool try_lock_rollups(Connection& db, const ClusterName& cluster, std::chrono::seconds patience);
void unlock_rollups(Connection& db, const ClusterName& cluster);

}  // namespace tally::storage::usage
