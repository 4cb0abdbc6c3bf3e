#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace tally::daemon {

/// Bounds how many threads do one kind of work at once. libstdc++'s counting_semaphore can miss a wake-up.
class Places {
public:
    struct GiveBack {
        void operator()(Places* places) const {
            const std::scoped_lock lock(places->mutex_);
            ++places->free_;
            places->freed_.notify_one();
        }
    };
    /// Held until it is dropped.
    using Place = std::unique_ptr<Places, GiveBack>;

    explicit Places(std::size_t count) : free_(count) {}

    /// Waits until one is free.
    Place take() {
        std::unique_lock lock(mutex_);
        freed_.wait(lock, [this] { return free_ > 0; });
        --free_;
        return Place(this);
    }

private:
    std::mutex mutex_;
    std::condition_variable freed_;
    std::size_t free_;
};

}  // namespace tally::daemon
