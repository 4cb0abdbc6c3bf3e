#pragma once

#include "common/config/config.hpp"
#include "protocol/status.hpp"

/// The settings as `sacctmgr show config` gets them. Anyone may ask, so nothing on the database's login is told.
namespace tally::daemon {

/// The settings that clients learn in the handshake.
u16 session_flags(const common::Config& config);

protocol::ConfigReport config_report(const common::Config& config);

/// For clients before 26.05, which print the texts as they are.
std::vector<protocol::ConfigPair> config_pairs(const common::Config& config);

}  // namespace tally::daemon
