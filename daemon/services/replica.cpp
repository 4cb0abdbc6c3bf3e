#include "daemon/services/replica.hpp"

#include <algorithm>

#include "base/os/pause.hpp"
#include "daemon/limits.hpp"
#include "storage/server/heartbeat.hpp"

namespace tally::daemon {

using namespace std::chrono_literals;

Replica::Replica(const common::Config& config, storage::Login primary)
    : lag_max_(std::chrono::seconds(config.replica_lag_seconds) + limits::heartbeat_interval) {
    if (config.replica_host.empty()) return;
    primary.host = config.replica_host;
    primary.backup_host.clear();
    if (config.replica_port) primary.port = config.replica_port;
    pool_.emplace(std::move(primary));
    thread_ = std::jthread([this](const std::stop_token& stop) {
        while (os::pause(stop, 500ms)) probe();
    });
}

void Replica::close() {
    thread_.request_stop();
    if (pool_) pool_->close();
}

void Replica::note_heartbeat(u64 instance, u64 beat) {
    const std::scoped_lock lock(mutex_);
    instance_ = instance;
    recent_beats_.emplace_back(beat, Clock::now());
    while (Clock::now() - recent_beats_.front().second > lag_max_) recent_beats_.pop_front();
}

void Replica::probe() {
    try {
        const std::vector<storage::DaemonRow> daemons = storage::list_daemons(*pool_->acquire());
        const std::scoped_lock lock(mutex_);
        const auto own = std::ranges::find(daemons, instance_, &storage::DaemonRow::instance);
        for (const auto& [beat, time] : recent_beats_) {
            if (own != daemons.end() && own->beat == beat) current_until_ = time + lag_max_;
        }
        set_usable(Clock::now() < current_until_, "it lags by more than ReplicaMaxLag");
    } catch (const storage::DbError& error) {
        if (!thread_.get_stop_token().stop_requested()) mark_unusable(error.what());
    }
}

void Replica::set_usable(bool usable, const std::string& cause) {
    if (std::exchange(usable_, usable) == usable) return;
    usable ? log::info("job queries go to the replica")
           : log::warning("job queries go to the primary, not the replica: {}", cause);
}

void Replica::mark_unusable(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    current_until_ = {};
    set_usable(false, cause);
}

storage::Pool* Replica::pool() {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() >= current_until_) set_usable(false, "it lags by more than ReplicaMaxLag, or does not answer");
    return usable_ ? &*pool_ : nullptr;
}

}  // namespace tally::daemon
