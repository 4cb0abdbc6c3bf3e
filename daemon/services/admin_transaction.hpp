#pragma once

#include "daemon/services/admin_lock.hpp"
#include "storage/change.hpp"
#include "storage/db/pool.hpp"

namespace tally::daemon {

/// The transaction of a client that changes things over several requests, and then commits or not. Destroying it rolls
/// back.
///
/// While its client is idle, another change may take the admin lock, which rolls this one back. When the client
/// returns, its requests are run again. If any then gets another reply than the client saw, nothing is stored.
class AdminTransaction {
public:
    /// Makes one request's changes, and returns its reply. It may be run again, so it must own what it needs.
    using Request = std::function<std::string()>;

    /// How long the client may be idle before another change takes the lock.
    struct Grace {
        AdminLock::Clock::duration usual;
        AdminLock::Clock::duration if_unrepeatable;
    };

    /// Waits for the lock. `owner` names the client in the log.
    AdminTransaction(AdminLock& admin_lock, storage::Pool& pool, std::string actor, std::string owner, Grace grace);
    AdminTransaction(const AdminTransaction&) = delete;
    AdminTransaction& operator=(const AdminTransaction&) = delete;
    ~AdminTransaction();

    /// Runs one request. If it throws, what it did is undone and what earlier ones did is kept.
    std::string apply(Request request);

    /// After `pause` this takes the lock again, and redoes the requests if need be. Throws if the transaction is lost.
    storage::Change& change();

    /// Call it after each reply: the client has yet to send its next request.
    void pause();

    /// Whether any request has succeeded, so that there is something to commit or to report as lost.
    bool has_work() const { return !applied_.empty(); }

    bool holds_lock() const { return admin_lock_.is_held_by(writer_); }

private:
    struct Applied {
        Request request;
        std::string reply;
    };

    void begin();
    void resume();
    void redo();
    void roll_back();

    AdminLock& admin_lock_;
    storage::Pool& pool_;
    const std::string actor_;
    const Grace grace_;
    const AdminLock::Writer writer_;
    storage::Pool::Lease db_;
    std::optional<storage::Change> change_;
    std::vector<Applied> applied_;
    bool paused_ = false;
    bool repeatable_ = true;
    std::optional<protocol::Error> lost_;  ///< Why nothing of it can be stored any more.
};

}  // namespace tally::daemon
