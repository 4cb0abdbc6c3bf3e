#pragma once

#include <memory>
#include <mutex>

#include "daemon/auth/authenticator.hpp"
#include "daemon/config/config.hpp"

namespace tally::daemon {

/// The configuration, and what is made from it.
struct Setup {
    explicit Setup(Config loaded) : config(std::move(loaded)), authenticator(config) {}

    Config config;
    Authenticator authenticator;
};

/// The setup in force. Reconfiguring replaces it whole, and a request keeps the one that it began with.
class CurrentSetup {
public:
    explicit CurrentSetup(Config config) { replace(std::move(config)); }

    std::shared_ptr<const Setup> get() const {
        const std::scoped_lock lock(mutex_);
        return setup_;
    }

    void replace(Config config) {
        auto made = std::make_shared<const Setup>(std::move(config));
        const std::scoped_lock lock(mutex_);
        setup_.swap(made);
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Setup> setup_;
};

}  // namespace tally::daemon
