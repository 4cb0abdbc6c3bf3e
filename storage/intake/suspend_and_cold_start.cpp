#include "storage/intake/suspend_and_cold_start.hpp"

#include "storage/db/pages.hpp"
#include "storage/intake/final_state.hpp"

namespace tally::storage::intake {
namespace {

using namespace protocol;

/// While a job is suspended, time_suspended holds the time of that suspension minus the length of its earlier ones;
/// otherwise it holds their total length. So the same subtraction goes both ways, and must happen exactly once.
Sql toggle_pause(Time time) { return Sql("time_suspended = greatest(?, time_suspended) - time_suspended", time); }

/// False if the suspend table shows that this record has been stored before.
bool open_pause(Context& context, const JobSuspend& record) {
    const Identifier pauses = context.cluster.table("suspend");
    const Time time = record.suspend_time;
    Rows last =
        context.db.query(Sql("select time_start, time_end from ? where job_db_inx = ? order by time_start desc limit 1",
                             pauses, record.db_index));
    if (last.next() && (last.get<Time>(1) == 0 || last.get<Time>(1) > time)) return false;
    context.db.execute(
        Sql("insert into ? (job_db_inx, id_assoc, time_start) values (?, ?, ?) on duplicate key update time_end = 0",
            pauses, record.db_index, record.assoc_id, time));
    return true;
}

bool close_pause(Context& context, const JobSuspend& record) {
    const Sql close("update ? set time_end = ? where job_db_inx = ? and time_end = 0 and time_start <= ?",
                    context.cluster.table("suspend"), record.suspend_time, record.db_index, record.suspend_time);
    return context.db.execute(close).affected_rows > 0;
}

/// A job whose batch script has ended was over then, with that state and exit code.
void end_with_their_scripts(Context& context, std::span<const u64> page) {
    const Identifier jobs = context.cluster.table("job");
    for (Rows script = context.db.query(
             Sql("select job_db_inx, s.time_end, s.state, s.exit_code from ? s join ? j using (job_db_inx)"
                 " where job_db_inx in (?) and id_step = ? and j.time_start between 1 and s.time_end and j.state != ?",
                 context.cluster.table("step"), jobs, in_list(page), static_cast<i32>(special_step::batch),
                 job_state::suspended));
         script.next();) {
        const Sql open("job_db_inx = ? and time_end = 0", script.get<u64>(0));
        const Time end = script.get<Time>(1);
        context.db.execute(Sql("update ? set state = ?, exit_code = ?, time_end = ? where ?", jobs,
                               final_state_or(Sql("?", script.get<u32>(2))), script.get<u32>(3), end, open));
        context.db.execute(Sql("update ? set state = ?, time_end = greatest(time_start, ?) where ?",
                               context.cluster.table("step"), final_state_or(Sql("?", job_state::cancelled)), end,
                               open));
        context.usage_changed(end);
    }
}

}  // namespace

void store_suspend(Context& context, const JobSuspend& record) {
    const Identifier jobs = context.cluster.table("job");
    const u32 state = record.state & job_state::base;
    const bool suspending = state == job_state::suspended;
    if (!(suspending ? open_pause(context, record) : close_pause(context, record))) {
        if (suspending) return;
        // Only a start record can have said that the job was suspended.
        context.db.execute(
            Sql("update ? set state = ?, mod_time = ? where job_db_inx = ? and state = ? and not exists"
                " (select 1 from ? where job_db_inx = ? and time_end = 0)",
                jobs, state, context.change.now, record.db_index, job_state::suspended,
                context.cluster.table("suspend"), record.db_index));
        return;
    }
    const Sql toggle = toggle_pause(record.suspend_time);
    context.db.execute(Sql("update ? set ?, state = if(time_end, state, ?), mod_time = ? where job_db_inx = ?", jobs,
                           toggle, state, context.change.now, record.db_index));
    context.db.execute(Sql("update ? set ?, state = ? where job_db_inx = ? and time_end = 0",
                           context.cluster.table("step"), toggle, record.state, record.db_index));
    context.usage_changed(record.suspend_time);
}

void end_unfinished_jobs(Context& context, Time time, const std::set<u64>& newer) {
    auto unfinished = context.db.column<u64>(
        Sql("select job_db_inx from ? where time_end = 0 and time_submit <= ?", context.cluster.table("job"), time));
    std::erase_if(unfinished, [&](u64 index) { return newer.contains(index); });
    for_each_page(unfinished, [&](std::span<const u64> page) {
        const Sql open("time_end = 0 and job_db_inx in (?)", in_list(page));
        context.db.execute(
            Sql("update ? set mod_time = ? where ?", context.cluster.table("job"), context.change.now, open));
        end_with_their_scripts(context, page);
        for (const Identifier& table : {context.cluster.table("job"), context.cluster.table("step")}) {
            context.db.execute(
                Sql("update ? set ? where state = ? and ?", table, toggle_pause(time), job_state::suspended, open));
            context.db.execute(Sql("update ? set state = ?, time_end = ? where ?", table,
                                   final_state_or(Sql("?", job_state::cancelled)), time, open));
        }
        context.db.execute(Sql("update ? set time_end = greatest(time_start, ?) where ?",
                               context.cluster.table("suspend"), time, open));
        context.usage_changed(time);
    });
}

}  // namespace tally::storage::intake
