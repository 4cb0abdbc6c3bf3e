#pragma once

#include <chrono>
#include <map>

#include "storage/usage/table.hpp"

/// How far rollups and purges have got, and the lock that keeps them from overlapping.
namespace tally::storage::usage {

/// The row of last_ran_table: usage is complete before these times. Late records lower them.
using Marks = ByPeriod<Time>;

std::optional<Marks> read_marks(Connection& db, const ClusterName& cluster);
void create_marks(Connection& db, const ClusterName& cluster, Time time);

/// Does nothing, and returns false, if the marks are no longer `expected`.
bool replace_marks(Connection& db, const ClusterName& cluster, const Marks& expected, const Marks& next);

/// For each table that tallydbd has purged, such as `job`, the latest end among the rows that are gone. It is 0 once
/// they have all been loaded back.
std::map<std::string, Time, std::less<>> read_purges(Connection& db, const ClusterName& cluster);

/// Starts the account of a table, unless there is one. `inherited` stands for what was purged before, if not 0.
/// This is DDL, so it must not run in a transaction.
void open_purge_account(Connection& db, const ClusterName& cluster, std::string_view table, Time inherited);

/// Counts rows out of a table or, if negative, back in.
void count_purged(Connection& db, const ClusterName& cluster, std::string_view table, i64 rows, Time latest_end);

/// The server releases the lock when the connection ends, so a process that is killed does not leave it behind.
bool try_lock_rollups(Connection& db, const ClusterName& cluster, std::chrono::seconds patience);
void unlock_rollups(Connection& db, const ClusterName& cluster);

}  // namespace tally::storage::usage
