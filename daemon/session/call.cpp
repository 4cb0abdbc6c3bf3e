#include "daemon/session/call.hpp"

#include "daemon/monitoring/metrics.hpp"

namespace tally::daemon {

void Call::release() {
    if (lease_ && stop_if_abandoned_) {
        session.set_query_connection(nullptr);
        if (session.abandoned()) lease_->cancel();
    }
    lease_.reset();
    place_.reset();
}

void Call::read_from(storage::Pool& pool) {
    release();
    pool_ = &pool;
}

const Caller& Call::caller() {
    if (!caller_ && session.slurm_user) caller_ = session.slurm_user;
    if (!caller_) {
        services.pending_unix_users.await_stored_users();
        caller_ = find_caller(db(), session.identity);
    }
    return *caller_;
}

storage::Connection& Call::own_connection() {
    if (!lease_) {
        if (session.is_controller && !place_) place_ = services.asking.take();
        lease_ = pool_->acquire();
        if (stop_if_abandoned_) session.set_query_connection(lease_.get());
        lease_->limit_lock_waits(limits::lock_wait);
    }
    return *lease_;
}

storage::Connection& Call::db() {
    return session.admin_transaction ? session.admin_transaction->change().db : own_connection();
}

Reply Call::in_admin_transaction(std::size_t bytes, std::function<Reply(Call&)> request) {
    using protocol::Code;
    if (session.is_in_refused_command()) throw protocol::Error(Code::access_denied, usual_refusal);
    session.refusal.reset();
    std::unique_ptr<AdminTransaction>& open = session.admin_transaction;
    session.uncommitted_bytes = (open ? session.uncommitted_bytes : 0) + bytes;
    if (session.uncommitted_bytes > limits::uncommitted_bytes_per_user_session && !caller().is(Rank::operator_))
        throw protocol::Error(Code::invalid_argument, "The change is larger than 4 MiB; make it in several parts");

    if (!open) {
        const std::string actor = caller().unix_name;
        release();  // The wait for other writers may be long.
        open = std::make_unique<AdminTransaction>(services.admin_lock, services.pool, actor,
                                                  actor + " (" + session.describe() + ")",
                                                  AdminTransaction::Grace{limits::writer_idle, limits::writer_silence});
    }
    try {
        return {open->apply([&shared = services, &from = session, work = std::move(request)] {
            Call call(shared, from);
            return work(call).head;
        })};
    } catch (...) {
        if (!open->has_work()) open.reset();
        throw;
    }
}

Controllers::Receipt Call::commit_admin_transaction() {
    // It keeps the admin lock until its updates are queued, so controllers get changes in the order of their commits.
    try {
        storage::Change& open = change();
        Controllers::Receipt receipt = publish_commit(services, open.db, open.commit(services.journal.recorder()));
        session.admin_transaction.reset();
        return receipt;
    } catch (...) {
        session.admin_transaction.reset();
        throw;
    }
}

void Call::count_as(protocol::MessageType type, const Stopwatch& stopwatch) {
    const auto took = stopwatch.elapsed();
    services.statistics.count_requests(type, session.identity.uid, took);
    metrics::count_request(type, took);
}

void Call::commit_now(const std::function<void(storage::Change&)>& work) {
    const std::string actor = caller().unix_name;
    commit_and_publish(services, own_connection(), actor, work);
}

}  // namespace tally::daemon
