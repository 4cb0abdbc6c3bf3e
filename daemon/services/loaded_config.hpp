#pragma once

#include "base/shared.hpp"
#include "common/auth/authenticator.hpp"
#include "common/config/config.hpp"
#include "common/tls/context.hpp"

namespace tally::daemon {

/// The configuration, and the keys and certificates that it names.
struct LoadedConfig {
    explicit LoadedConfig(common::Config loaded)
        : config(std::move(loaded)),
          authenticator(config),
          tls(common::TlsContext::for_daemon(common::tls_settings(config))) {}

    common::Config config;
    common::Authenticator authenticator;
    common::TlsContext tls;
};

/// The configuration in force. Reconfiguring replaces it whole, and a request keeps the one that it began with.
using CurrentConfig = Shared<LoadedConfig>;

}  // namespace tally::daemon
