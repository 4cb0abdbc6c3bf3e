#include "daemon/services/admin_transaction.hpp"

#include <fmt/core.h>

#include "base/calendar.hpp"
#include "base/log.hpp"
#include "daemon/limits.hpp"

namespace tally::daemon {

using protocol::Code;
using protocol::Error;
using storage::Sql;

void AdminLock::enter(AdminTransaction& writer) {
    using namespace std::chrono_literals;
    std::unique_lock lock(mutex_);
    const Clock::time_point began = Clock::now();
    bool reported = false;
    while (holder_ && !closed_) {
        const Clock::time_point now = Clock::now();
        if (idle_since_ && now - *idle_since_ >= silence_) {
            log::warning("undoing the uncommitted change of {}, which has gone silent and holds up {}", holder_->owner_,
                         writer.owner_);
            holder_->db_->shut_down();
            break;
        }
        if (now - began >= wait_) {
            throw Error(Code::db_connection,
                        fmt::format("Another change, by {}, is not committed yet", holder_->owner_));
        }
        if (now - began >= 1s && !std::exchange(reported, true)) {
            log::warning("{} is waiting for the uncommitted change of {}", writer.owner_, holder_->owner_);
        }
        changed_.wait_for(lock, 250ms);
    }
    if (closed_) throw Error(Code::db_connection, "tallydbd is stopping");
    holder_ = &writer;
    idle_since_.reset();
}

void AdminLock::leave(const AdminTransaction& writer) {
    const std::scoped_lock lock(mutex_);
    if (holder_ == &writer) holder_ = nullptr;
    changed_.notify_one();
}

void AdminLock::set_idle(const AdminTransaction& writer, bool idle) {
    const std::scoped_lock lock(mutex_);
    if (holder_ == &writer) idle_since_ = idle ? std::optional(Clock::now()) : std::nullopt;
}

void AdminLock::close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

AdminTransaction::AdminTransaction(AdminLock& admin_lock, storage::Pool& pool, std::string actor, std::string owner)
    : admin_lock_(admin_lock), owner_(std::move(owner)) {
    admin_lock_.enter(*this);
    try {
        db_ = pool.acquire();
        db_->limit_lock_waits(limits::lock_wait);
        transaction_.emplace(*db_);
        change_.emplace(storage::Change{*db_, std::move(actor)});
    } catch (...) {
        admin_lock_.leave(*this);
        throw;
    }
}

AdminTransaction::~AdminTransaction() {
    admin_lock_.set_idle(*this, false);
    transaction_.reset();
    admin_lock_.leave(*this);
}

void AdminTransaction::require_alive() const {
    if (transaction_ && db_->usable()) return;
    throw Error(Code::db_connection, "The uncommitted changes were lost, and nothing was stored");
}

void AdminTransaction::apply(const std::function<void()>& request) {
    admin_lock_.set_idle(*this, false);
    protocol::Updates earlier_updates = std::exchange(change_->updates, {});
    const std::size_t earlier_deferred = change_->before_commit.size();
    change_->now = calendar::now();
    std::exception_ptr failure;
    try {
        require_alive();
        db_->execute(Sql("savepoint request"));
        request();
        has_work_ = true;
        std::ranges::move(change_->updates, std::back_inserter(earlier_updates));
    } catch (...) {
        failure = std::current_exception();
        change_->before_commit.resize(earlier_deferred);
        try {
            db_->execute(Sql("rollback to savepoint request"));
        } catch (const storage::DbError&) {
            transaction_.reset();  // A deadlock or a lost connection has taken the earlier requests along.
        }
    }
    change_->updates = std::move(earlier_updates);
    admin_lock_.set_idle(*this, true);
    if (failure) std::rethrow_exception(failure);
}

protocol::Updates AdminTransaction::commit() {
    admin_lock_.set_idle(*this, false);
    require_alive();
    change_->finish();
    transaction_->commit();
    for (const auto& work : change_->after_commit) {
        try {
            work(*db_);
        } catch (const storage::DbError& error) {
            log::warning("the change of {} is stored, but tidying up after it failed: {}", owner_, error.what());
        }
    }
    return std::move(change_->updates);
}

}  // namespace tally::daemon
