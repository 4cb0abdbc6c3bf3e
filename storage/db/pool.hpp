#pragma once

#include <condition_variable>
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

    /// A server allows 151 connections by default, to all its clients together.
    explicit Pool(Login login, std::size_t usual_max = 64) : login_(std::move(login)), usual_max_(usual_max) {}

    /// An idle connection that still works, or else a new one. While `usual_max` are out it waits for one to come back,
    /// but only for a second in its turn, so that work which is stuck cannot keep all other work out.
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
    std::unique_lock<std::mutex> await_turn();
    void take_back(Connection* connection);
    void require_answer(std::unique_lock<std::mutex>& lock);
    Lease lend(std::shared_ptr<Connection> connection);

    const Login login_;
    const std::size_t usual_max_;
    std::mutex turn_mutex_;  ///< Held by the one who waits for `changed_`. The others queue for it.
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t opening_ = 0;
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
