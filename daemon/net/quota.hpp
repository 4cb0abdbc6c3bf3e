#pragma once

#include <map>

#include "base/types.hpp"

namespace tally::daemon {

/// Counts one resource by user, against a limit for each and a limit for all. For the network thread alone.
class Quota {
public:
    /// Gives its amount back when destroyed.
    class Claim {
    public:
        Claim(Quota& quota, u32 user, std::size_t amount) : quota_(quota), user_(user), amount_(amount) {
            quota_.total_ += amount_;
            quota_.by_user_[user_] += amount_;
        }
        Claim(const Claim&) = delete;
        Claim& operator=(const Claim&) = delete;
        ~Claim() {
            quota_.total_ -= amount_;
            if ((quota_.by_user_[user_] -= amount_) == 0) quota_.by_user_.erase(user_);
        }

    private:
        Quota& quota_;
        u32 user_;
        std::size_t amount_;
    };

    Quota(std::size_t per_user_max, std::size_t total_max) : per_user_max_(per_user_max), total_max_(total_max) {}

    bool has_room(u32 user, std::size_t amount) const {
        const auto used = by_user_.find(user);
        return total_ + amount <= total_max_ && (used == by_user_.end() ? 0 : used->second) + amount <= per_user_max_;
    }

private:
    std::size_t per_user_max_, total_max_;
    std::size_t total_ = 0;
    std::map<u32, std::size_t> by_user_;
};

}  // namespace tally::daemon
