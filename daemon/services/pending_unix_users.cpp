#include "daemon/services/pending_unix_users.hpp"

#include "base/os/unix_users.hpp"
#include "storage/admin/users.hpp"

namespace tally::daemon {
namespace {

constexpr Time controller_s_own_interval = 3600;

/// Each costs a look-up every few seconds. Any more wait for the controller's own.
constexpr std::size_t awaited_users_max = 256;

}  // namespace

void PendingUnixUsers::note(const protocol::Updates& committed, Time now) {
    for (const protocol::Update& update : committed) {
        if (update.type != protocol::UpdateType::add_user) continue;
        for (const protocol::User& user : std::get<std::vector<protocol::User>>(update.records)) {
            if (!user.name || os::unix_uid(*user.name)) continue;
            const std::scoped_lock lock(mutex_);
            if (awaited_until_.size() >= awaited_users_max) return;
            awaited_until_[*user.name] = now + controller_s_own_interval;
        }
    }
}

protocol::Updates PendingUnixUsers::take_arrivals(storage::Connection& db, Time now) {
    std::unique_lock lock(mutex_);
    const std::map<std::string, Time> awaited = awaited_until_;
    lock.unlock();
    protocol::Updates updates;
    for (const auto& [name, until] : awaited) {
        const bool arrived = os::unix_uid(name).has_value();
        if (arrived) storage::admin::reintroduce_user(db, name, updates);
        if (!arrived && now < until) continue;
        const std::scoped_lock erasing(mutex_);
        awaited_until_.erase(name);
    }
    return updates;
}

}  // namespace tally::daemon
