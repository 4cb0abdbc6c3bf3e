#pragma once

#include <condition_variable>
#include <stop_token>

namespace tally::os {

/// Sleeps. False, and at once, if `stop` is requested.
inline bool pause(const std::stop_token& stop, std::chrono::steady_clock::duration time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
    return !stop.stop_requested();
}

}  // namespace tally::os
