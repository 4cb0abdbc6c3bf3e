#pragma once

#include "protocol/jobs.hpp"
#include "storage/change.hpp"

/// `sacctmgr modify job` and the fix of runaway jobs. The rows are written just before the commit, so that a prompt
/// does not hold up intake.
namespace tally::storage::jobs {

/// Whether `changes` sets any field that can be changed.
bool changes_anything(const protocol::Job& changes);

/// Returns the line that names the job in the reply.
std::string modify_job(Change& change, const protocol::Job& job, const protocol::Job& changes, bool track_wckey);

/// Ends jobs that their controller has forgotten, as having used no time. A final state in a row is kept.
void end_runaway_jobs(Change& change, const std::vector<protocol::Job>& jobs);

}  // namespace tally::storage::jobs
