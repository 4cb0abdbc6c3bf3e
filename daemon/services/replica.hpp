#pragma once

#include <deque>
#include <thread>

#include "common/config/config.hpp"
#include "storage/db/pool.hpp"

namespace tally::daemon {

/// The read replica that `ReplicaHost` names, for job queries. Its lag is the age of the last of our own heartbeats
/// that has reached it, which needs no rights beyond reading the database.
class Replica {
public:
    Replica(const common::Config& config, storage::Login primary);
    ~Replica() { close(); }

    /// The primary has just stored this heartbeat.
    void note_heartbeat(u64 instance, u64 beat);

    /// Null if there is no replica, or it is away or lags.
    storage::Pool* pool();

    /// After an error: queries go to the primary until the replica is next seen to be current.
    void mark_unusable(const std::string& cause);

    /// Cancels all work on it. For shutdown.
    void close();

private:
    using Clock = std::chrono::steady_clock;

    void probe();
    void set_usable(bool usable, const std::string& cause);

    const std::chrono::seconds lag_max_;
    std::optional<storage::Pool> pool_;
    std::mutex mutex_;
    u64 instance_ = 0;
    std::deque<std::pair<u64, Clock::time_point>> recent_beats_;
    Clock::time_point current_until_;
    bool usable_ = false;
    std::jthread thread_;
};

}  // namespace tally::daemon
