#include "daemon/requests/worker_pool.hpp"

#include <unistd.h>

#include <utility>

namespace tally::daemon {

WorkerPool::~WorkerPool() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    wake_.notify_all();
    threads_.clear();
}

bool WorkerPool::submit(u32 user, std::function<void()> task) {
    std::unique_lock lock(mutex_);
    if (stopping_) return false;
    Share& share = shares_[user];
    if (share.admitted >= per_user_max_) {
        if (share.waiting.size() >= waiting_max_) return false;
        share.waiting.push_back({user, std::move(task)});
        return true;
    }
    ++share.admitted;
    ready_.push_back({user, std::move(task)});
    if (ready_.size() > idle_threads_ && threads_.size() < threads_max_) threads_.emplace_back([this] { work(); });
    lock.unlock();
    wake_.notify_one();
    return true;
}

/// The user's next task goes to the back of the queue, which makes users take turns.
void WorkerPool::finish(u32 user) {
    Share& share = shares_[user];
    if (!share.waiting.empty()) {
        ready_.push_back(std::move(share.waiting.front()));
        share.waiting.pop_front();
    } else if (--share.admitted == 0) {
        shares_.erase(user);
    }
}

void WorkerPool::work() {
    if (low_priority_) std::ignore = ::nice(10);  // On Linux, of this thread alone.
    std::unique_lock lock(mutex_);
    for (;;) {
        ++idle_threads_;
        wake_.wait(lock, [this] { return stopping_ || !ready_.empty(); });
        --idle_threads_;
        if (stopping_) return;
        Task task = std::move(ready_.front());
        ready_.pop_front();
        lock.unlock();
        std::exchange(task.run, nullptr)();
        lock.lock();
        finish(task.user);
    }
}

}  // namespace tally::daemon
