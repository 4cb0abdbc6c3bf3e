#pragma once

#include <stop_token>

#include "daemon/services/loaded_config.hpp"

namespace tally::daemon {

/// Every 3 s until `stop`: makes a credential, so that the daemon is not ready while munged is out of reach.
void watch_authentication(const CurrentConfig& loaded, const std::stop_token& stop);

}  // namespace tally::daemon
