#pragma once

#include <functional>
#include <stop_token>

#include "daemon/services/loaded_config.hpp"

namespace tally::daemon {

enum class Role { primary, standby };

/// From `DbdHost` and `DbdBackupHost`. Throws if both are set and `host` is neither, since it could be either.
Role role_of(const std::string& host, const common::Config& config);

/// Until `stop`: calls `serve` whenever the primary does not answer, and stops it when the primary is back.
void stand_by(const CurrentConfig& loaded, const std::function<void(const std::stop_token&)>& serve,
              const std::stop_token& stop);

}  // namespace tally::daemon
