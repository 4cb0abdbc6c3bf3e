#pragma once

#include "storage/db/connection.hpp"

/// Which daemons are active on the database. A table serves where a named lock would not: on Galera, and on a replica.
namespace tally::storage {

struct DaemonRow {
    u64 instance = 0;
    std::string host;
    u16 port = 0;
    u32 pid = 0;
    Time started = 0;
    u64 beat = 0;  ///< The number of heartbeats so far.
    Time age = 0;  ///< Seconds since the last heartbeat, by the database's clock.
};

void write_heartbeat(Connection& db, const DaemonRow& self);

/// Removes this daemon's row, and those of daemons long gone.
void remove_heartbeat(Connection& db, u64 instance);

std::vector<DaemonRow> list_daemons(Connection& db);

/// Such as "dbd1 (port 6819, pid 512)", for those whose count rises while we watch. A crash leaves a row behind, so
/// this blocks for a few seconds unless there is no recent one.
std::vector<std::string> active_daemons(Connection& db);

}  // namespace tally::storage
