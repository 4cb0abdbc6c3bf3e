#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "protocol/message_type.hpp"
#include "protocol/status.hpp"

namespace tally::daemon {

class Stopwatch {
public:
    std::chrono::microseconds elapsed() const {
        return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - began_);
    }

private:
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

/// What `sacctmgr show stats` reports.
class Statistics {
public:
    using Duration = std::chrono::microseconds;

    Statistics() { clear(); }

    void count_requests(protocol::MessageType type, u32 uid, Duration total, u32 count = 1);

    /// One rollup over all clusters, begun by the clock or by a request.
    void count_rollup(bool requested, Duration took);

    /// One cluster's share in it. A level that had no work is left out.
    void count_cluster_rollup(const std::string& cluster, std::optional<Duration> hours, std::optional<Duration> days,
                              std::optional<Duration> months);

    protocol::Stats report() const;
    void clear();

private:
    mutable std::mutex mutex_;
    Time since_ = 0;
    std::map<u32, protocol::RequestStats> by_type_, by_user_;
    protocol::RollupStats rollups_;
    std::map<std::string, protocol::RollupStats> cluster_rollups_;
};

}  // namespace tally::daemon
