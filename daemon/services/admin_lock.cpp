#include "daemon/services/admin_lock.hpp"

#include <utility>

#include "base/log.hpp"
#include "protocol/error.hpp"

namespace tally::daemon {

bool AdminLock::take(const Writer& writer) {
    using namespace std::chrono_literals;
    using protocol::Code;
    using protocol::Error;
    std::unique_lock lock(mutex_);
    const bool held = holder_ == &writer;
    const Clock::time_point began = Clock::now();
    for (bool reported = false; !held && holder_ && !closed_; changed_.wait_for(lock, 50ms)) {
        const Clock::time_point now = Clock::now();
        if (yields_at_ && now >= *yields_at_) {
            log::info("the uncommitted change of {} is idle, and makes way for {}", holder_->name, writer.name);
            std::exchange(holder_, nullptr)->roll_back();
            break;
        }
        if (now - began >= wait_)
            throw Error(Code::db_connection, fmt::format("Another change, by {}, is not committed yet", holder_->name));
        if (now - began >= 2s && !std::exchange(reported, true)) {
            log::warning("{} is waiting for the uncommitted change of {}", writer.name, holder_->name);
        }
    }
    if (closed_ && !held) throw Error(Code::db_connection, "tallydbd is stopping");
    holder_ = &writer;
    yields_at_.reset();
    return held;
}

void AdminLock::idle(const Writer& writer, Clock::duration grace) {
    const std::scoped_lock lock(mutex_);
    if (holder_ == &writer) yields_at_ = Clock::now() + grace;
}

bool AdminLock::is_held_by(const Writer& writer) {
    const std::scoped_lock lock(mutex_);
    return holder_ == &writer;
}

void AdminLock::release(const Writer& writer) {
    const std::scoped_lock lock(mutex_);
    if (holder_ != &writer) return;
    holder_ = nullptr;
    changed_.notify_one();
}

void AdminLock::close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

}  // namespace tally::daemon
