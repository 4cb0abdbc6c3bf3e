#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "daemon/services/controllers.hpp"
#include "storage/db/pool.hpp"

namespace tally::daemon {

/// Looks up the uids of the names in user_table, on a thread of its own since the name service may be slow. A request's
/// rights then follow from its uid, under whichever name that user is stored and even while the name service is away.
///
/// A user may be added before their Unix account. A controller looks for that only once an hour, and refuses the user's
/// jobs until then. So for an hour we look every 3 s, and tell the controllers when the account has come.
class PendingUnixUsers {
public:
    PendingUnixUsers(storage::Pool& pool, Controllers& controllers) : pool_(pool), controllers_(controllers) {}

    /// Once the database is ready.
    void start();

    /// Waits until the stored names have been looked up once, but not beyond 5 s after `start`.
    void await_stored_users();

    /// Takes the names of the users that a commit has added or renamed. Call it before the controllers are told: it
    /// gives our first look-up a quarter of a second to come before theirs.
    void note(const protocol::Updates& committed);

private:
    using Clock = std::chrono::steady_clock;

    struct Pending {
        std::string name;
        Time until = 0;          ///< When we stop looking.
        Clock::time_point told;  ///< When the controllers hear of the name, at the latest.
        bool was_missing = false;
    };

    void run(const std::stop_token& stop);
    void look_up_pending(bool all, const std::stop_token& stop);
    void look_up_stored(const std::stop_token& stop);
    bool is_settled(Pending& user);

    storage::Pool& pool_;
    Controllers& controllers_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::vector<Pending> added_;
    bool is_looking_ = false;  ///< The thread has taken names from `added_`, and is not done with them.
    Clock::time_point first_look_until_;
    // Only the thread uses these two.
    std::deque<Pending> pending_;
    std::vector<std::string> stored_;  ///< Names in user_table that have yet to be looked up.
    std::jthread thread_;
};

}  // namespace tally::daemon
