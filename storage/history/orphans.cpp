#include "storage/history/orphans.hpp"

#include <fmt/core.h>

#include "protocol/job_state.hpp"
#include "storage/db/columns.hpp"
#include "storage/intake/final_state.hpp"
#include "storage/usage/marks.hpp"

namespace tally::storage {
namespace {

namespace job_state = protocol::job_state;

/// Longer than an epilog, KillWait or the usual OverTimeLimit.
constexpr Time orphan_grace_seconds = 3600;

constexpr auto batch_step_id = static_cast<i32>(protocol::special_step::batch);

constexpr auto open_run_columns = [](auto& column, Is<OpenRun> auto& run) {
    column("job_db_inx", run.db_index);
    column("id_job", run.job_id);
    column("id_user", run.uid);
    column("job_name", run.name);
    column("account", run.account);
    column("time_submit", run.submit);
    column("time_start", run.start);
};

/// The OrphanSign of the row `j`. A suspended job's clock stands still, and a limit of 0 is not known.
Sql orphan_sign(const ClusterName& cluster, Time now) {
    const Time long_ago = now - orphan_grace_seconds;
    return Sql(
        "case when exists (select 1 from ? l where l.id_job = j.id_job and l.time_submit > j.time_submit) then ?"
        " when j.time_start = 0 then ?"
        " when exists (select 1 from ? s where s.job_db_inx = j.job_db_inx and s.id_step = ?"
        " and s.time_end between 1 and ?) then ?"
        " when j.state != ? and j.timelimit > 0 and j.time_start + j.time_suspended + 60 * j.timelimit < ? then ?"
        " else ? end",
        cluster.table("job"), OrphanSign::superseded, OrphanSign::none, cluster.table("step"), batch_step_id, long_ago,
        OrphanSign::script_ended, job_state::suspended, long_ago, OrphanSign::overdue, OrphanSign::none);
}

}  // namespace

std::vector<OpenRun> open_runs(Connection& db, const ClusterName& cluster, Time now) {
    std::vector<OpenRun> runs;
    for (Rows rows =
             db.stream(Sql("select ?, ? from ? j force index (rollup2) where j.time_end = 0 and j.deleted = 0"
                           " order by id_job, time_submit",
                           column_names<OpenRun>(open_run_columns), orphan_sign(cluster, now), cluster.table("job")));
         rows.next();) {
        OpenRun& run = runs.emplace_back();
        rows.load(read_record(rows, open_run_columns, run), run.sign);
    }
    return runs;
}

Time last_sign_of_life(Connection& db, const ClusterName& cluster, const OpenRun& run) {
    Time last = std::max(run.submit, run.start);
    for (const char* table : {"step", "suspend"}) {
        const Sql latest("select max(greatest(time_start, time_end)) from ? where job_db_inx = ?", cluster.table(table),
                         run.db_index);
        last = std::max(last, db.value<Time>(latest).value_or(0));
    }
    return last;
}

bool end_orphan(Change& change, const ClusterName& cluster, const OpenRun& run, Time end) {
    Connection& db = change.db;
    const Sql open("job_db_inx = ? and time_end = 0", run.db_index);
    Rows job = db.query(Sql("select time_eligible, ?, exit_code from ? where ? and time_start = ? for update",
                            intake::final_state_or(Sql("null")), cluster.table("job"), open, run.start));
    if (!job.next()) return false;
    const auto eligible = job.get<Time>(0);
    const auto known_state = job.get<std::optional<u32>>(1);

    // If neither its row nor its script says how it ended, it counts as cancelled, like the jobs that a controller's
    // cold start loses.
    u32 state = job_state::cancelled, exit_code = job.get<u32>(2);
    for (Rows script =
             db.query(Sql("select state, exit_code from ? where job_db_inx = ? and id_step = ? and time_end > 0",
                          cluster.table("step"), run.db_index, batch_step_id));
         script.next();) {
        script.read(state, exit_code);
    }
    state = known_state.value_or(state);
    const Sql resume("time_suspended = if(state = ?, greatest(?, time_suspended) - time_suspended, time_suspended)",
                     job_state::suspended, end);
    db.execute(Sql("update ? set ?, state = ?, time_end = greatest(time_start, ?) where ?", cluster.table("step"),
                   resume, intake::final_state_or(Sql("?", job_state::cancelled)), end, open));
    db.execute(Sql("update ? set time_end = greatest(time_start, ?) where ?", cluster.table("suspend"), end, open));
    db.execute(Sql("update ? set ?, state = ?, exit_code = ?, time_end = ?, mod_time = ? where ?", cluster.table("job"),
                   resume, state, exit_code, end, change.now, open));
    change.audit(protocol::MessageType::modify_job, fmt::format("job_db_inx={}", run.db_index), cluster.str(),
                 fmt::format("time_end={}, state={}", end, state));
    if (run.start || eligible) rewind_rollup(db, cluster, end);
    return true;
}

}  // namespace tally::storage
