#pragma once

#include <stop_token>

namespace tally::daemon {

/// Until `stop`, answers systemd's watchdog for as long as the daemon is alive. Returns at once if there is none.
void feed_watchdog(const std::stop_token& stop);

}  // namespace tally::daemon
