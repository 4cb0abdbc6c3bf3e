#pragma once

#include <memory>
#include <mutex>
#include <utility>

namespace tally::daemon {

/// A value that any thread may replace whole. A reader keeps the one that it got for as long as it likes.
template <class T>
class Shared {
public:
    explicit Shared(T value) { replace(std::move(value)); }

    std::shared_ptr<const T> get() const {
        const std::scoped_lock lock(mutex_);
        return value_;
    }

    void replace(T value) {
        auto made = std::make_shared<const T>(std::move(value));
        const std::scoped_lock lock(mutex_);
        value_.swap(made);
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const T> value_;
};

}  // namespace tally::daemon
