#pragma once

#include <mutex>

#include "storage/db/probe.hpp"

namespace tally::storage {

/// Keeps idle connections, with their prepared statements, for any thread to borrow.
class Pool {
public:
    struct Return {
        Pool* pool;
        void operator()(Connection* connection) const { pool->take_back(connection); }
    };
    /// Goes back to the pool when dropped, unless it is broken or left in a transaction.
    using Lease = std::unique_ptr<Connection, Return>;

    explicit Pool(Login login) : login_(std::move(login)) {}

    /// An idle connection that still works, or else a new one. The callers bound how many are out at once.
    /// Once the server has left a call unanswered, this throws within a second, until the server answers again.
    Lease acquire();

    /// Closes the idle connections, so that new ones choose between the host and its backup afresh.
    void drop_idle();

    /// Has `acquire` throw this at once, until `admit`.
    void refuse(const DbError& error);
    void admit();

    /// Cancels all work in progress and refuses any more. For shutdown.
    void close();

    /// When the oldest lease that is still out began, or else now. All work begun before is committed or undone.
    Time lent_since();

    const Login& login() const { return login_; }

private:
    void take_back(Connection* connection);
    void require_open() const;
    void require_answer(std::unique_lock<std::mutex>& lock);
    Lease lend(std::shared_ptr<Connection> connection);

    const Login login_;
    std::mutex mutex_;
    bool closed_ = false;
    bool server_hangs_ = false;
    std::shared_future<Probe> probe_;  ///< Finds out whether it still does.
    std::optional<DbError> refusal_;
    struct Held {
        std::shared_ptr<Connection> connection;
        Time since;
    };
    std::vector<Held> idle_;  ///< The last that came back is the next to be lent.
    std::unordered_map<Connection*, Held> lent_;
};

}  // namespace tally::storage
