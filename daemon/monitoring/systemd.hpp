#pragma once

#include <chrono>
#include <optional>
#include <string_view>

/// systemd's notification protocol, as sd_notify(3) describes it, for the daemon's health and its watchdog.
namespace tally::daemon::systemd {

/// Sends lines such as READY=1. Does nothing unless systemd has asked for them.
void notify(std::string_view lines);

/// How long systemd waits for WATCHDOG=1, if it watches this process.
std::optional<std::chrono::microseconds> watchdog_patience();

}  // namespace tally::daemon::systemd
