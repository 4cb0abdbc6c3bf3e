#pragma once

#include <map>

#include "base/os/unix_users.hpp"

namespace tally::storage::reports {

/// A job's user is that of its association, as in sreport. Without one, it is the Unix name or else the uid.
class UserNames {
public:
    const std::string& of_uid(u32 uid) {
        const auto [entry, is_new] = known_.try_emplace(uid);
        if (is_new) entry->second = os::user_label(uid);
        return entry->second;
    }

private:
    std::map<u32, std::string> known_;
};

}  // namespace tally::storage::reports
