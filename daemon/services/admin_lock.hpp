#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

namespace tally::daemon {

/// Admits one administrative transaction at a time, so that each sees the association tree as the last one left it.
/// One whose client is idle, as at sacctmgr's prompt, loses the lock to the next. Job records do not need the lock.
class AdminLock {
public:
    using Clock = std::chrono::steady_clock;

    /// One transaction's side of the lock.
    struct Writer {
        std::string name;  ///< For the log.
        /// Undoes its work when it loses the lock. It runs on another thread while the writer is idle, and must not
        /// block.
        std::function<void()> roll_back;
    };

    /// A writer waits for an active one for `wait` at most.
    explicit AdminLock(Clock::duration wait) : wait_(wait) {}

    /// Makes `writer` the active holder. True if it has held the lock all along. Throws if it waits too long.
    bool take(const Writer& writer);

    /// The holder waits for its client. After `grace`, another writer may take the lock.
    void idle(const Writer& writer, Clock::duration grace);

    bool is_held_by(const Writer& writer);
    void release(const Writer& writer);

    /// Refuses those who wait, and all who come later. For shutdown.
    void close();

private:
    const Clock::duration wait_;
    std::mutex mutex_;
    std::condition_variable changed_;
    const Writer* holder_ = nullptr;
    std::optional<Clock::time_point> yields_at_;  ///< None while the holder is active.
    bool closed_ = false;
};

}  // namespace tally::daemon
