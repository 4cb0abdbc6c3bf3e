#pragma once

#include <condition_variable>

#include "storage/change.hpp"
#include "storage/db/pool.hpp"

namespace tally::daemon {

class AdminTransaction;

/// Admits one administrative transaction at a time, so that each sees the association tree as the last one left it.
/// Job records do not pass through it.
class AdminLock {
public:
    using Clock = std::chrono::steady_clock;

    /// A writer waits for `wait` at most. It ends the holder's transaction once that has been idle for `silence`.
    AdminLock(Clock::duration wait, Clock::duration silence) : wait_(wait), silence_(silence) {}

    /// Turns away those who wait, and all who come later. For shutdown.
    void close();

private:
    friend AdminTransaction;

    void enter(AdminTransaction& writer);
    void leave(const AdminTransaction& writer);
    void set_idle(const AdminTransaction& writer, bool idle);

    const Clock::duration wait_, silence_;
    std::mutex mutex_;
    std::condition_variable changed_;
    AdminTransaction* holder_ = nullptr;
    std::optional<Clock::time_point> idle_since_;
    bool closed_ = false;
};

/// The transaction of a client that changes things over several requests, and then commits or not.
/// Destroying it rolls back.
class AdminTransaction {
public:
    /// Waits for the admin_lock. `owner` names the client in the log.
    AdminTransaction(AdminLock& admin_lock, storage::Pool& pool, std::string actor, std::string owner);
    ~AdminTransaction();

    /// Runs one request. If it throws, what it did is undone and what earlier ones did is kept.
    void apply(const std::function<void()>& request);

    /// Returns the updates for the controllers. Throws if the transaction was lost at any point.
    protocol::Updates commit();

    storage::Change& change() { return *change_; }

    /// Whether any request has succeeded, so that there is something to commit or to report as lost.
    bool has_work() const { return has_work_; }

private:
    friend AdminLock;

    void require_alive() const;

    AdminLock& admin_lock_;
    const std::string owner_;
    storage::Pool::Lease db_;

    std::optional<storage::Change> change_;
    bool has_work_ = false;
};

}  // namespace tally::daemon
