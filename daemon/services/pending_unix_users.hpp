#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "daemon/services/controllers.hpp"
#include "storage/db/pool.hpp"

namespace tally::daemon {

/// Users who were added before their Unix accounts. A controller looks for those accounts only once an hour, and
/// refuses the user's jobs until then. So for an hour we look every 3 s, and tell the controllers when one has come.
/// The name service may be slow, so the look-ups have a thread of their own.
class PendingUnixUsers {
public:
    PendingUnixUsers(storage::Pool& pool, Controllers& controllers);

    /// Takes the names of the users that a commit has added. It never blocks.
    void note(const protocol::Updates& committed);

private:
    void run(const std::stop_token& stop);
    void announce_arrivals();

    storage::Pool& pool_;
    Controllers& controllers_;
    std::mutex mutex_;
    std::condition_variable_any wakeup_;
    std::vector<std::string> added_;             ///< Not looked up yet.
    std::map<std::string, Time> awaited_until_;  ///< Only the thread uses it.
    std::jthread thread_;
};

}  // namespace tally::daemon
