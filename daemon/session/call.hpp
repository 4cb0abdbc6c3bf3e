#pragma once

#include "daemon/services/services.hpp"
#include "daemon/session/caller.hpp"
#include "daemon/session/session.hpp"
#include "storage/cluster_name.hpp"

namespace tally::daemon {

/// All that a handler can reach while it answers one request. Nothing is fetched before it is asked for.
class Call {
public:
    Call(Services& shared, Session& from) : services(shared), session(from), loaded_(shared.loaded.get()) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { release(); }

    Services& services;
    Session& session;

    const common::Config& config() const { return loaded_->config; }
    const common::Authenticator& authenticator() const { return loaded_->authenticator; }
    const Caller& caller();

    /// The cluster that the client named in its handshake. Throws if that is no valid name.
    storage::ClusterName cluster() const { return storage::ClusterName(session.cluster); }

    /// The connection of the session's open transaction, so that it reads its own changes; or else one for this call.
    storage::Connection& db();

    /// A connection for this call, outside any open transaction.
    storage::Connection& own_connection();

    /// Has `db` use another pool from here on.
    void read_from(storage::Pool& pool);

    /// Answers a request of that many bytes in the session's open transaction, and begins one if need be. Every route
    /// with RunOn::change runs so. `request` gets a Call of its own, and may be run again: see AdminTransaction.
    Reply in_admin_transaction(std::size_t bytes, std::function<Reply(Call&)> request);

    /// That transaction, from within the work.
    storage::Change& change() { return session.admin_transaction->change(); }

    /// Commits that transaction, and queues its updates for the controllers.
    Controllers::Receipt commit_admin_transaction();

    /// Runs `work` in a transaction of its own, again after a conflict, and commits. It does not wait for other
    /// writers, nor for controllers to take the updates.
    void commit_now(const std::function<void(storage::Change&)>& work);

    /// Encodes a reply, and runs the sources in it.
    Reply reply(protocol::MessageType type, const auto& body) {
        return ReplySpool(session.version, services.reply_space, session.identity.uid, config().state_dir)
            .write(type, body);
    }

    /// Lets the client's leaving break off this call's use of the database.
    void stop_if_abandoned() { stop_if_abandoned_ = true; }

    /// Enters this call in the statistics and the metrics.
    void count_as(protocol::MessageType type, const Stopwatch& stopwatch);

private:
    void release();

    std::shared_ptr<const LoadedConfig> loaded_;
    std::optional<Caller> caller_;
    storage::Pool* pool_ = &services.pool;
    Places::Place place_;  ///< Comes with the lease, for a controller.
    storage::Pool::Lease lease_;
    bool stop_if_abandoned_ = false;
};

}  // namespace tally::daemon
