#include "daemon/monitoring/intake_stalls.hpp"

#include <map>
#include <mutex>

#include "daemon/limits.hpp"

namespace tally::daemon::health {

namespace {

struct Tries {
    std::chrono::steady_clock::time_point first, last_ended;
    int running = 0;

    bool given_up() const {
        return running == 0 && std::chrono::steady_clock::now() - last_ended > limits::intake_given_up;
    }
};

std::mutex tries_mutex;
std::map<std::string, Tries> tries_by_cluster;

}  // namespace

IntakeAttempt::IntakeAttempt(std::string cluster) : cluster_(std::move(cluster)) {
    const std::scoped_lock lock(tries_mutex);
    const auto [entry, is_new] = tries_by_cluster.try_emplace(cluster_);
    if (is_new || entry->second.given_up()) entry->second.first = std::chrono::steady_clock::now();
    ++entry->second.running;
}

IntakeAttempt::~IntakeAttempt() {
    const std::scoped_lock lock(tries_mutex);
    Tries& tries = tries_by_cluster[cluster_];
    tries.last_ended = std::chrono::steady_clock::now();
    if (succeeded_) tries.first = tries.last_ended;
    if (--tries.running == 0 && succeeded_) tries_by_cluster.erase(cluster_);
}

std::vector<Stall> intake_stalls() {
    const std::scoped_lock lock(tries_mutex);
    std::vector<Stall> stalls;
    for (const auto& [cluster, tries] : tries_by_cluster) {
        const auto waited = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - tries.first);
        if (waited >= limits::intake_stall && !tries.given_up()) stalls.push_back({cluster, waited.count()});
    }
    return stalls;
}

}  // namespace tally::daemon::health
