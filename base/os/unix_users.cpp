#include "base/os/unix_users.hpp"

#include <fmt/core.h>
#include <pwd.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <variant>

namespace tally::os {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto look_up_wait = 5s;
/// Enough for a local file. It applies while an earlier look-up hangs.
constexpr auto short_look_up_wait = 500ms;
constexpr auto check_again_after = 10s;
constexpr std::size_t look_ups_at_once = 256;

using UserKey = std::variant<u32, std::string>;

struct UnixUser {
    std::string name;
    u32 uid = 0;
};

struct Answer {
    std::optional<UnixUser> user;
    int error = 0;
};

Answer ask_name_service(const UserKey& key) {
    passwd entry{};
    passwd* found = nullptr;
    for (std::string buffer(4096, '\0');; buffer.resize(2 * buffer.size())) {
        const auto* name = std::get_if<std::string>(&key);
        const int error = name ? ::getpwnam_r(name->c_str(), &entry, buffer.data(), buffer.size(), &found)
                               : ::getpwuid_r(std::get<u32>(key), &entry, buffer.data(), buffer.size(), &found);
        if (found) return {UnixUser{found->pw_name, found->pw_uid}};
        // Some modules say "no such user" with these two.
        if (error != ERANGE) return {std::nullopt, error == ENOENT || error == ESRCH ? 0 : error};
    }
}

class UserMemory {
public:
    std::optional<UnixUser> find(const UserKey& key, bool in_a_hurry = false) {
        std::unique_lock lock(mutex_);
        if (const auto known = known_.find(key); known != known_.end() && !known->second.missing) {
            check_if_old(key, known->second);
            return known->second.user;
        }
        if (look_ups_.size() >= look_ups_at_once && !look_ups_.contains(key))
            fail(key, "too many look-ups are waiting");
        const bool in_outage = std::ranges::any_of(
            look_ups_, [](const auto& other) { return Clock::now() > other.second.began + look_up_wait; });
        const LookUp look_up = start(key);
        lock.unlock();

        const auto deadline = look_up.began + (in_outage || in_a_hurry ? short_look_up_wait : look_up_wait);
        if (look_up.answer.wait_until(deadline) == std::future_status::timeout) fail(key, "it does not answer");
        const Answer& answer = look_up.answer.get();
        if (answer.error) fail(key, std::generic_category().message(answer.error));
        return answer.user;
    }

    std::vector<std::string> names_of(u32 uid) {
        const std::scoped_lock lock(mutex_);
        const auto names = names_by_uid_.find(uid);
        if (names == names_by_uid_.end()) return {};
        for (const std::string& name : names->second) check_if_old(name, known_.at(name));
        return {names->second.begin(), names->second.end()};
    }

    bool knows(const UserKey& key) {
        const std::scoped_lock lock(mutex_);
        const auto known = known_.find(key);
        return known != known_.end() && !known->second.missing;
    }

private:
    struct Known {
        UnixUser user;
        Clock::time_point checked;
        bool missing = false;  ///< The name was last said not to exist. Its uid keeps it until that has another name.
    };

    struct LookUp {
        std::shared_future<Answer> answer;
        Clock::time_point began;
    };

    [[noreturn]] static void fail(const UserKey& key, const std::string& cause) {
        const std::string user = std::visit([](const auto& value) { return fmt::format("{}", value); }, key);
        throw NameServiceError(fmt::format("the name service cannot tell who user {} is: {}", user, cause));
    }

    /// Half of the threads are kept for users who are not known yet.
    void check_if_old(const UserKey& key, Known& known) {
        if (Clock::now() - known.checked < check_again_after || look_ups_.size() >= look_ups_at_once / 2) return;
        known.checked = Clock::now();
        start(key);
    }

    /// A look-up cannot be cancelled, so each has a thread that nobody joins.
    LookUp start(const UserKey& key) {
        if (const auto running = look_ups_.find(key); running != look_ups_.end()) return running->second;
        std::packaged_task<Answer()> task([this, key] { return ask_and_remember(key); });
        const LookUp look_up{task.get_future().share(), Clock::now()};
        std::thread(std::move(task)).detach();
        return look_ups_[key] = look_up;
    }

    Answer ask_and_remember(const UserKey& key) {
        Answer answer = ask_name_service(key);
        std::unique_lock lock(mutex_);
        const auto* name = std::get_if<std::string>(&key);
        if (answer.user) {
            forget(key);
            known_[key] = {*answer.user, Clock::now()};
            if (name) names_by_uid_[answer.user->uid].insert(*name);
        } else if (name && !answer.error && known_.contains(key)) {
            // A directory that is away often says "no such user". It is believed if it still knows the uid.
            known_.at(key).missing = true;
            const u32 uid = known_.at(key).user.uid;
            lock.unlock();
            const bool uid_has_another_name = ask_name_service(uid).user.has_value();
            lock.lock();
            if (uid_has_another_name) forget(key);
        }
        look_ups_.erase(key);
        return answer;
    }

    void forget(const UserKey& key) {
        const auto old = known_.extract(key);
        if (const auto* name = std::get_if<std::string>(&key); name && old)
            names_by_uid_[old.mapped().user.uid].erase(*name);
    }

    std::mutex mutex_;
    std::map<UserKey, Known> known_;
    std::map<u32, std::set<std::string>> names_by_uid_;
    std::map<UserKey, LookUp> look_ups_;
};

UserMemory& user_memory() {
    static UserMemory& memory = *new UserMemory;  // Never destroyed: a look-up may return while the process exits.
    return memory;
}

}  // namespace

Text unix_name(u32 uid, const Text& meanwhile) {
    try {
        const auto user = user_memory().find(uid, meanwhile.has_value());
        return user ? Text(user->name) : std::nullopt;
    } catch (const NameServiceError&) {
        if (!meanwhile) throw;
        return meanwhile;
    }
}

std::optional<u32> unix_uid(const std::string& name) {
    const auto user = user_memory().find(name);
    return user ? std::optional(user->uid) : std::nullopt;
}

std::string user_label(u32 uid) {
    try {
        return unix_name(uid).value_or(std::to_string(uid));
    } catch (const NameServiceError&) {
        return std::to_string(uid);
    }
}

std::vector<std::string> names_of_uid(u32 uid) { return user_memory().names_of(uid); }

bool is_known_user(const std::string& name) { return user_memory().knows(name); }

}  // namespace tally::os
