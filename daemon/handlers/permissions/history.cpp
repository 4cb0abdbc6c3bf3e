#include "daemon/handlers/permissions/history.hpp"

#include "daemon/handlers/permissions/entities.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;

void require_operator(Call& call, const std::string& comment) {
    if (!call.caller().is(Rank::operator_)) throw Error(Code::access_denied, comment);
}

std::optional<storage::jobs::Viewer> viewer_if(bool is_private, Call& call) {
    if (!is_private || call.caller().is(Rank::operator_)) return std::nullopt;
    const std::set<std::string> accounts = EntityRights(call).coordinated_accounts();
    return storage::jobs::Viewer{call.caller().user, {accounts.begin(), accounts.end()}};
}

}  // namespace

std::optional<storage::jobs::Viewer> job_viewer(Call& call, u32 query_flags) {
    const bool is_private =
        call.config().hides(common::Private::jobs) || (query_flags & (job_query_flag::script | job_query_flag::env));
    return viewer_if(is_private, call);
}

std::optional<storage::jobs::Viewer> usage_viewer(Call& call) {
    const common::Config& config = call.config();
    return viewer_if(config.hides(common::Private::usage) || config.hides(common::Private::users) ||
                         config.hides(common::Private::jobs),
                     call);
}

void check_job_query(Call& call, const JobQuery& query, Time now) {
    if (query.flags & job_query_flag::runaway) require_operator(call, runaway_refusal);
    const u32 most = call.config().max_query_seconds;
    if (most == infinite || filled(query.jobs)) return;
    const Time end = query.usage_end ? query.usage_end : now;
    const bool too_wide = query.usage_start < 0 || end < 0 || end - query.usage_start > most;
    if (too_wide && !call.caller().is(Rank::operator_)) throw Error(Code::query_too_wide);
}

/// Stock lets a job's owner change its TRES too, and with them the bill.
void check_job_changes(Call& call, const Job& changes) {
    if (changes.admin_comment || changes.system_comment || changes.tres_alloc) require_operator(call, usual_refusal);
}

void check_job_owner(Call& call, const Job& job) {
    if (job.uid != call.caller().uid) require_operator(call, usual_refusal);
}

void check_not_private(Call& call, common::Private kind) {
    if (call.config().hides(kind)) require_operator(call, describe(Code::access_denied));
}

}  // namespace tally::daemon
