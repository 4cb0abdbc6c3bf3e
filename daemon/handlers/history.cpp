#include "daemon/handlers/history.hpp"

#include <algorithm>

#include "base/calendar.hpp"
#include "daemon/handlers/permissions/history.hpp"
#include "storage/admin/edit.hpp"
#include "storage/history/events.hpp"
#include "storage/history/jobs/corrections.hpp"
#include "storage/history/reservations.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;

/// Joins what `list` gives for each of the clusters named, or for all.
template <class Record>
ListOf<Record> from_each_cluster(Call& call, const List<std::string>& names, auto list) {
    ListOf<Record> all;
    for (const storage::ClusterName& cluster : storage::admin::chosen_clusters(call.db(), names)) {
        std::ranges::move(list(cluster), std::back_inserter(*all.items));
    }
    return all;
}

Reply list_jobs(Call& call, const JobQuery& query, const std::optional<storage::jobs::Viewer>& viewer) {
    ListSpool jobs(call.session.version, call.services.reply_space, call.session.identity.uid, call.config().state_dir);
    const bool texts_of_all = (query.flags & (job_query_flag::script | job_query_flag::env)) && !filled(query.jobs);
    if (!texts_of_all) {
        std::optional<storage::Transaction> snapshot;

        if (!call.session.admin_transaction) snapshot.emplace(call.db(), storage::Transaction::Kind::snapshot);
        storage::jobs::for_each_job(call.db(), query, viewer, calendar::now(), [&](const Job& job) { jobs.add(job); });
    }
    return jobs.finish(MessageType::got_jobs);
}

Names modify_matching_jobs(Call& call, storage::Change& change, const ModifyJob& request) {
    const std::string nothing = "Request didn't affect anything";
    check_job_changes(call, request.changes);
    if (!storage::jobs::changes_anything(request.changes)) throw Error(Code::no_change, nothing);
    call.caller();  // Looked up now, since the connection is busy below.
    std::vector<Job> jobs;
    std::map<std::string, Span> ran;
    storage::jobs::for_each_job(change.db, request.query, job_viewer(call), change.now, [&](const Job& job) {
        check_job_owner(call, job);
        if (job.start) ran[*job.cluster] = ran[*job.cluster] | Span{job.start, job.end ? job.end : change.now};
        jobs.push_back({.assoc_id = job.assoc_id,
                        .cluster = job.cluster,
                        .db_index = job.db_index,
                        .job_id = job.job_id,
                        .submit = job.submit});
    });
    if (jobs.empty()) throw Error(Code::no_change, nothing);
    Names names;
    for (const Job& job : jobs) {
        names.items->push_back(
            storage::jobs::modify_job(change, job, request.changes, call.config().rollup.track_wckey));
    }
    if (!request.changes.wckey) return names;

    // slurmdbd shows the usage under the new wckey at once. A controller's queue must not wait for that rollup.
    RollupScheduler& rollups = call.services.rollups;
    const bool controller_waits = call.session.registration || (request.query.flags & job_query_flag::no_wait);
    change.after_commit.emplace_back([ran, controller_waits, &rollups](storage::Connection&) {
        if (controller_waits) return rollups.wake();
        for (const auto& [cluster, span] : ran) rollups.refresh(storage::ClusterName(cluster), span);
    });
    return names;
}

/// From a controller's queue, which any answer but success would block.
void modify_jobs_at_once(Call& call, const ModifyJob& request) {
    try {
        call.commit_now([&](storage::Change& change) { modify_matching_jobs(call, change, request); });
    } catch (const Error& error) {
        if (error.code() == Code::db_connection) throw;
        log::info("a job change from the controller of {} had no effect: {}", call.session.cluster, error.what());
    }
}

}  // namespace

Reply get_jobs(Call& call, const JobQuery& query) {
    check_job_query(call, query, calendar::now());
    const auto viewer = job_viewer(call, query);
    // What is about to be changed must be read as it is now.
    const bool may_lag = !call.session.admin_transaction && !(query.flags & job_query_flag::runaway);
    if (storage::Pool* replica = may_lag ? call.services.replica.pool() : nullptr) {
        try {
            call.read_from(*replica);
            return list_jobs(call, query, viewer);
        } catch (const storage::DbError& error) {
            if (call.session.abandoned()) throw;
            call.services.replica.mark_unusable(error.what());
            call.read_from(call.services.pool);
        }
    }
    return list_jobs(call, query, viewer);
}

Reply modify_jobs(Call& call, ModifyJob request) {
    request.query.flags |= job_query_flag::no_steps | job_query_flag::no_default_usage;
    request.query.flags &= ~(job_query_flag::script | job_query_flag::env);
    const bool queued = request.query.flags & job_query_flag::no_wait;
    if (queued && call.session.slurm_user) {
        modify_jobs_at_once(call, request);
        return code_reply(MessageType::modify_job, Code::success);
    }
    return call.in_admin_transaction(encoded(request, call.session.version).size(), [request, queued](Call& inner) {
        const Names names = modify_matching_jobs(inner, inner.change(), request);
        return queued ? code_reply(MessageType::modify_job, Code::success)
                      : Reply{frame(MessageType::got_list, inner.session.version, names)};
    });
}

void fix_runaway_jobs(Call& call, const ListOf<Job>& request) {
    storage::jobs::end_runaway_jobs(call.change(), items(request.items));
}

ListOf<Event> get_events(Call& call, const EventQuery& query) {
    check_not_private(call, common::Private::events);
    return from_each_cluster<Event>(call, query.clusters, [&](const storage::ClusterName& cluster) {
        return storage::list_events(call.db(), cluster, query, calendar::now());
    });
}

ListOf<Instance> get_instances(Call& call, const InstanceQuery& query) {
    check_not_private(call, common::Private::events);
    return from_each_cluster<Instance>(call, query.clusters, [&](const storage::ClusterName& cluster) {
        return storage::list_instances(call.db(), cluster, query, calendar::now());
    });
}

ListOf<Reservation> get_reservations(Call& call, const ReservationQuery& query) {
    check_not_private(call, common::Private::reservations);
    const auto viewer = job_viewer(call);
    // Node names mean something only within a cluster.
    const List<std::string> clusters =
        query.nodes && !filled(query.clusters) ? std::vector{call.session.cluster} : query.clusters;
    auto all = from_each_cluster<Reservation>(call, clusters, [&](const storage::ClusterName& cluster) {
        return storage::list_reservations(call.db(), cluster, query, viewer, calendar::now());
    });
    std::ranges::sort(*all.items, {},
                      [](const Reservation& each) { return std::tie(each.cluster, each.start, each.name); });
    return all;
}

}  // namespace tally::daemon
