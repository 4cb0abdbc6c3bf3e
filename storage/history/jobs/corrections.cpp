#include "storage/history/jobs/corrections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/calendar.hpp"
#include "protocol/tres_text.hpp"
#include "storage/admin/assignments.hpp"
#include "storage/db/pages.hpp"
#include "storage/intake/final_state.hpp"
#include "storage/intake/wckeys.hpp"
#include "storage/usage/marks.hpp"

namespace tally::storage::jobs {
namespace {

using namespace protocol;

admin::Assignments assignments(const Job& changes) {
    admin::Assignments values;
    if (changes.derived_exit_code != no_val) values.set("derived_ec", changes.derived_exit_code);
    values.set_given("derived_es", changes.comment)
        .set_given("admin_comment", changes.admin_comment)
        .set_given("system_comment", changes.system_comment)
        .set_given("extra", changes.extra);
    for (const auto& [id, count] : parse_tres(changes.tres_alloc.value_or(""))) {
        // As sacctmgr shows such a change when slurmdbd has made it.
        values.tell(
            fmt::format("tres_alloc=case when tres_alloc regexp '(^|,){0}=' then regexp_replace(tres_alloc, "
                        "'(^|,)({0})=[[:digit:]]+', '\\\\1\\\\2={1}') else concat_ws(',', tres_alloc, '{0}={1}') end",
                        id, count));
    }
    return values.set_given("wckey", changes.wckey);
}

std::string with_counts(std::string_view tres, const std::vector<TresCount>& changes) {
    std::vector<TresCount> counts = parse_tres(tres);
    for (const TresCount& change : changes) {
        const auto found = std::ranges::find(counts, change.id, &TresCount::id);
        (found == counts.end() ? counts.emplace_back() : *found) = change;
    }
    return format_tres(counts);
}

/// Where slurmdbd begins again after a runaway fix: the last day of the month before.
Time before_month_of(Time time) { return calendar::floor(Period::day, calendar::floor(Period::month, time), -1); }

}  // namespace

bool changes_anything(const Job& changes) { return !assignments(changes).empty(); }

std::string modify_job(Change& change, const Job& job, const Job& changes, bool track_wckey) {
    const ClusterName cluster(*job.cluster);
    admin::Assignments values = assignments(changes);
    if (changes.wckey) {
        intake::Context context(change, cluster);
        const u32 id = track_wckey ? intake::JobWckeys(context).id_for(job.assoc_id, *changes.wckey) : 0;
        if (id == 0)
            throw Error(Code::error,
                        "A job's wckey can be changed only with TrackWCKey, and if it has a user's association");
        values.store("id_wckey", id).tell(fmt::format("id_wckey='{}'", id));
    }
    change.audit(MessageType::modify_job, fmt::format("job_db_inx={}", job.db_index), cluster.str(), values.told());

    const std::vector<TresCount> counts = parse_tres(changes.tres_alloc.value_or(""));
    const bool changes_usage = changes.wckey || !counts.empty();
    change.before_commit.emplace_back([=, index = job.db_index](Change& ending) {
        Rows row = ending.db.query(
            Sql("select tres_alloc, time_start from ? where job_db_inx = ? for update", cluster.table("job"), index));
        if (!row.next()) return;
        admin::Assignments all = values;
        all.store("mod_time", ending.now);
        if (!counts.empty()) all.store("tres_alloc", with_counts(row.view(0), counts));
        ending.db.execute(Sql("update ? set ? where job_db_inx = ?", cluster.table("job"), all.as_update(), index));
        if (changes_usage && row.get<Time>(1)) rewind_rollup(ending.db, cluster, row.get<Time>(1));
    });
    return fmt::format("{} submitted at {}", job.job_id, calendar::format_time(job.submit));
}

void end_runaway_jobs(Change& change, const std::vector<Job>& jobs) {
    if (jobs.empty()) throw Error(Code::error, "No runaway jobs were named");
    const Job& first = *std::ranges::min_element(jobs, {}, &Job::submit);
    if (first.submit == 0) throw Error(Code::error, "A runaway job has no submit time");
    const u32 state = first.flags & job_flag::altered ? first.state : job_state::complete;
    if (state != job_state::complete && state != job_state::failed) throw Error(Code::invalid_job_state);
    std::vector<u32> ids;
    for (const Job& job : jobs) {
        if (job.cluster != first.cluster)
            throw Error(Code::error, "Runaway jobs can be fixed on only one cluster at a time");
        ids.push_back(job.job_id);
    }
    change.before_commit.emplace_back(
        [ids, state, cluster = ClusterName(first.cluster.value_or("")), since = first.submit](Change& ending) {
            for_each_page(ids, [&](std::span<const u32> page) {
                ending.db.execute(Sql(
                    "update ? set time_end = greatest(time_start, time_eligible, time_submit), state = ?, mod_time = ?"
                    " where time_end = 0 and id_job in (?)",
                    cluster.table("job"), intake::final_state_or(Sql("?", state)), ending.now, in_list(page)));
            });
            rewind_rollup(ending.db, cluster, before_month_of(since));
        });
}

}  // namespace tally::storage::jobs
