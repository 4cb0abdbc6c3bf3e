#include "daemon/services/statistics.hpp"

#include "base/calendar.hpp"

namespace tally::daemon {
namespace {

void add(protocol::PeriodStats& stats, Statistics::Duration took) {
    ++stats.count;
    stats.last_ran = calendar::now();
    stats.last_usec = static_cast<u64>(took.count());
    stats.max_usec = std::max(stats.max_usec, stats.last_usec);
    stats.total_usec += stats.last_usec;
}

template <class Key, class Value>
std::vector<Value> values_of(const std::map<Key, Value>& map) {
    std::vector<Value> values;
    values.reserve(map.size());
    for (const auto& entry : map) values.push_back(entry.second);
    return values;
}

}  // namespace

void Statistics::count_requests(protocol::MessageType type, u32 uid, Duration total, u32 count) {
    const auto add_to = [&](std::map<u32, protocol::RequestStats>& map, u32 id) {
        protocol::RequestStats& stats = map[id];
        stats.id = id;
        stats.count += count;
        stats.total_usec += static_cast<u64>(total.count());
    };
    const std::scoped_lock lock(mutex_);
    add_to(by_type_, static_cast<u32>(type));
    add_to(by_user_, uid);
}

/// Slurm keeps the two kinds of run in the places of hours and days.
void Statistics::count_rollup(bool requested, Duration took) {
    const std::scoped_lock lock(mutex_);
    add(requested ? rollups_.day : rollups_.hour, took);
}

void Statistics::count_cluster_rollup(const std::string& cluster, std::optional<Duration> hours,
                                      std::optional<Duration> days, std::optional<Duration> months) {
    const std::scoped_lock lock(mutex_);
    protocol::RollupStats& stats = cluster_rollups_[cluster];
    stats.cluster = cluster;
    if (hours) add(stats.hour, *hours);
    if (days) add(stats.day, *days);
    if (months) add(stats.month, *months);
}

protocol::Stats Statistics::report() const {
    const std::scoped_lock lock(mutex_);
    return {rollups_, values_of(cluster_rollups_), values_of(by_type_), since_, values_of(by_user_)};
}

void Statistics::clear() {
    const std::scoped_lock lock(mutex_);
    since_ = calendar::now();
    by_type_.clear();
    by_user_.clear();
    rollups_ = {};
    cluster_rollups_.clear();
}

}  // namespace tally::daemon
