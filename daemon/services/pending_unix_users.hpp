#pragma once

#include <map>
#include <mutex>

#include "protocol/updates.hpp"
#include "storage/db/connection.hpp"

namespace tally::daemon {

/// Users who were added before their Unix accounts. A controller looks for those only once an hour, and refuses the
/// user's jobs until then; so for that long we look, and tell it when one has come.
class PendingUnixUsers {
public:
    /// Both block on the system's user database.
    void note(const protocol::Updates& committed, Time now);
    protocol::Updates take_arrivals(storage::Connection& db, Time now);

private:
    std::mutex mutex_;
    std::map<std::string, Time> awaited_until_;
};

}  // namespace tally::daemon
