#pragma once

#include "daemon/auth/authenticator.hpp"
#include "daemon/config/config.hpp"
#include "daemon/shared.hpp"

namespace tally::daemon {

/// The configuration, and what is made from it.
struct Setup {
    explicit Setup(Config loaded) : config(std::move(loaded)), authenticator(config) {}

    Config config;
    Authenticator authenticator;
};

/// The setup in force. Reconfiguring replaces it whole, and a request keeps the one that it began with.
using CurrentSetup = Shared<Setup>;

}  // namespace tally::daemon
