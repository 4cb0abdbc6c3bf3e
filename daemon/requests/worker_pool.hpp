#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "base/types.hpp"

namespace tally::daemon {

/// Threads for one kind of blocking work, started as they are needed. No user can take all of them.
class WorkerPool {
public:
    /// With `low_priority` its threads run at nice 10, so that storing records comes first on a busy host.
    WorkerPool(std::size_t threads_max, std::size_t threads_per_user_max, std::size_t waiting_per_user_max,
               bool low_priority = false)
        : low_priority_(low_priority),
          threads_max_(threads_max),
          per_user_max_(threads_per_user_max),
          waiting_max_(waiting_per_user_max) {}

    /// Waits for the tasks that are running, and drops the rest.
    ~WorkerPool();

    /// Never blocks. False if the user has too many tasks waiting already. A task must not throw.
    [[nodiscard]] bool submit(u32 user, std::function<void()> task);

private:
    struct Task {
        u32 user;
        std::function<void()> run;
    };
    struct Share {
        std::size_t admitted = 0;  ///< Running, or in `ready_`.
        std::deque<Task> waiting;
    };

    void finish(u32 user);
    void work();

    const bool low_priority_;
    const std::size_t threads_max_, per_user_max_, waiting_max_;
    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<Task> ready_;
    std::map<u32, Share> shares_;
    std::size_t idle_threads_ = 0;
    bool stopping_ = false;
    std::vector<std::jthread> threads_;
};

}  // namespace tally::daemon
