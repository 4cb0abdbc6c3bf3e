#include "daemon/services/pending_unix_users.hpp"

#include "base/calendar.hpp"
#include "base/log.hpp"
#include "base/os/unix_users.hpp"
#include "daemon/limits.hpp"
#include "storage/admin/users.hpp"

namespace tally::daemon {

namespace {

constexpr Time controller_look_up_seconds = 3600;

}  // namespace

PendingUnixUsers::PendingUnixUsers(storage::Pool& pool, Controllers& controllers)
    : pool_(pool), controllers_(controllers), thread_([this](const std::stop_token& stop) { run(stop); }) {}

void PendingUnixUsers::note(const protocol::Updates& committed) {
    for (const protocol::Update& update : committed) {
        if (update.type != protocol::UpdateType::add_user) continue;
        const std::scoped_lock lock(mutex_);
        for (const protocol::User& user : std::get<std::vector<protocol::User>>(update.records)) {
            if (user.name) added_.push_back(*user.name);
        }
        wakeup_.notify_one();
    }
}

void PendingUnixUsers::run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        std::unique_lock lock(mutex_);
        const bool woken = wakeup_.wait_for(lock, stop, limits::heartbeat_interval, [&] { return !added_.empty(); });
        const std::vector<std::string> added = std::exchange(added_, {});
        lock.unlock();

        for (const std::string& name : added) {
            if (!os::unix_uid(name)) awaited_until_[name] = calendar::now() + controller_look_up_seconds;
        }
        try {
            if (!woken) announce_arrivals();
        } catch (const std::exception& error) {
            log::debug("cannot tell controllers of a new Unix account yet: {}", error.what());
        }
    }
}

void PendingUnixUsers::announce_arrivals() {
    for (auto user = awaited_until_.begin(); user != awaited_until_.end();) {
        const bool arrived = os::unix_uid(user->first).has_value();
        if (arrived) {
            protocol::Updates updates;
            storage::admin::reintroduce_user(*pool_.acquire(), user->first, updates);
            controllers_.publish(std::move(updates));
        }
        user = arrived || calendar::now() >= user->second ? awaited_until_.erase(user) : std::next(user);
    }
}

}  // namespace tally::daemon
