#include "daemon/services/admin_transaction.hpp"

#include <fmt/core.h>

#include "base/calendar.hpp"
#include "base/log.hpp"
#include "daemon/limits.hpp"

namespace tally::daemon {

using protocol::Code;
using protocol::Error;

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
        change_.emplace(*db_, std::move(actor));
    } catch (...) {
        admin_lock_.leave(*this);
        throw;
    }
}

AdminTransaction::~AdminTransaction() {
    admin_lock_.set_idle(*this, false);
    change_.reset();
    admin_lock_.leave(*this);
}

void AdminTransaction::require_alive() const {
    if (change_->alive()) return;
    throw Error(Code::db_connection, "The uncommitted changes were lost, and nothing was stored");
}

void AdminTransaction::apply(const std::function<void()>& request) {
    admin_lock_.set_idle(*this, false);
    change_->now = calendar::now();
    try {
        require_alive();
        change_->attempt(request);
        has_work_ = true;
    } catch (...) {
        admin_lock_.set_idle(*this, true);
        throw;
    }
    admin_lock_.set_idle(*this, true);
}

protocol::Updates AdminTransaction::commit() {
    admin_lock_.set_idle(*this, false);
    require_alive();
    return change_->commit();
}

}  // namespace tally::daemon
