#pragma once

#include "storage/change.hpp"
#include "storage/cluster_name.hpp"

/// Jobs whose end never reached the database. Every read here goes by an index, through the jobs that have no end.
namespace tally::storage {

/// How a run is known to be over. All but the last show in the database alone.
enum class OrphanSign {
    none,
    superseded,    ///< Its job id has a later run.
    script_ended,  ///< Its batch script ended more than an hour ago.
    overdue,       ///< It is more than an hour past its time limit.
    forgotten,     ///< Its controller does not know it. Only this can show a pending job, or one without a limit.
};

/// A row of the job table that has no end.
struct OpenRun {
    u64 db_index = 0;
    u32 job_id = 0;
    u32 uid = 0;
    std::string name;
    std::string account;
    Time submit = 0;
    Time start = 0;
    OrphanSign sign = OrphanSign::none;
};

/// All runs that have no end, each with the sign that the database alone gives.
std::vector<OpenRun> open_runs(Connection& db, const ClusterName& cluster, Time now);

/// The latest moment at which its steps and suspensions show the run to have been there.
Time last_sign_of_life(Connection& db, const ClusterName& cluster, const OpenRun& run);

/// Ends the run with its steps and suspensions, and has its usage rolled up again. False if it has an end by now.
bool end_orphan(Change& change, const ClusterName& cluster, const OpenRun& run, Time end);

}  // namespace tally::storage
