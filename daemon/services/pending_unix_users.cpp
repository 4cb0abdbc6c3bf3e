#include "daemon/services/pending_unix_users.hpp"

#include "base/calendar.hpp"
#include "base/log.hpp"
#include "base/os/unix_users.hpp"
#include "daemon/limits.hpp"
#include "storage/admin/users.hpp"
#include "storage/server/callers.hpp"

namespace tally::daemon {

using namespace std::chrono_literals;

namespace {

constexpr Time controller_look_up_seconds = 3600;
/// Finds users who were added by another daemon or by SQL, and accounts that came more than an hour late.
constexpr auto stored_users_interval = 10min;
constexpr auto first_look_up_wait = 250ms;
/// Spares the directory. With more users pending, they take turns.
constexpr std::size_t pending_look_ups_at_once = 1000;

}  // namespace

void PendingUnixUsers::start() {
    const std::scoped_lock lock(mutex_);
    first_look_until_ = Clock::now() + 5s;
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void PendingUnixUsers::await_stored_users() {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, Clock::time_point(first_look_until_), [&] { return Clock::now() >= first_look_until_; });
}

void PendingUnixUsers::note(const protocol::Updates& committed) {
    const Clock::time_point told = Clock::now() + first_look_up_wait;
    std::vector<Pending> added;
    for (const protocol::Update& update : committed) {
        if (update.type != protocol::UpdateType::add_user && update.type != protocol::UpdateType::modify_user) continue;
        for (const protocol::User& user : std::get<std::vector<protocol::User>>(update.records)) {
            if (user.name && (update.type == protocol::UpdateType::add_user || user.old_name))
                added.push_back({*user.name, calendar::now() + controller_look_up_seconds, told});
        }
    }
    if (added.empty()) return;
    std::unique_lock lock(mutex_);
    added_.insert(added_.end(), added.begin(), added.end());
    changed_.notify_all();
    changed_.wait_until(lock, told, [&] { return added_.empty() && !is_looking_; });
}

void PendingUnixUsers::run(const std::stop_token& stop) {
    Clock::time_point stored_users_due, pending_due;
    while (!stop.stop_requested()) {
        try {
            if (Clock::now() >= stored_users_due && stored_.empty()) {
                stored_ = storage::stored_user_names(*pool_.acquire());
                stored_users_due = Clock::now() + stored_users_interval;
            }
            look_up_pending(Clock::now() >= pending_due, stop);
            look_up_stored(stop);
        } catch (const std::exception& error) {
            log::verbose("looking up users: {}; trying again", error.what());
        }
        if (Clock::now() >= pending_due) pending_due = Clock::now() + limits::heartbeat_interval;

        std::unique_lock lock(mutex_);
        first_look_until_ = {};
        is_looking_ = false;
        changed_.notify_all();
        changed_.wait_until(lock, stop, pending_due, [&] { return !added_.empty(); });
    }
}

/// Names that were just added come first, and the others only if `all`.
void PendingUnixUsers::look_up_pending(bool all, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const std::vector<Pending> added = std::exchange(added_, {});
    is_looking_ = !added.empty();
    lock.unlock();
    std::size_t count = added.size() + (all ? std::min(pending_.size(), pending_look_ups_at_once) : 0);
    pending_.insert(pending_.begin(), added.begin(), added.end());

    for (; count > 0 && !stop.stop_requested(); --count) {
        // It goes to the back first, so that a name whose look-up fails holds up no other.
        pending_.push_back(std::move(pending_.front()));
        pending_.pop_front();
        if (is_settled(pending_.back())) pending_.pop_back();
    }
}

bool PendingUnixUsers::is_settled(Pending& user) {
    const bool was_missing = std::exchange(user.was_missing, true);
    if (calendar::now() >= user.until) return true;
    if (!os::unix_uid(user.name)) return false;
    // An account that we found after the controllers were told may have come after they looked.
    if (was_missing || Clock::now() > user.told) {
        protocol::Updates updates;
        storage::admin::reintroduce_user(*pool_.acquire(), user.name, updates);
        controllers_.publish(std::move(updates));
    }
    return true;
}

/// A name whose look-up fails waits for the next reading of user_table.
void PendingUnixUsers::look_up_stored(const std::stop_token& stop) {
    while (!stored_.empty() && !stop.stop_requested()) {
        const std::string name = std::move(stored_.back());
        stored_.pop_back();
        if (!os::is_known_user(name)) os::unix_uid(name);
    }
}

}  // namespace tally::daemon
