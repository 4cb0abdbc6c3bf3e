#pragma once

#include <functional>
#include <stop_token>

#include "daemon/services/loaded_config.hpp"

namespace tally::daemon {

/// Waits for the database, readies it, and serves clients until `stop`. Throws if it can never do so.
/// `reconfigure` is what `sacctmgr reconfigure` calls.
void run_daemon(CurrentConfig& loaded, const std::function<void()>& reconfigure, const std::stop_token& stop);

}  // namespace tally::daemon
