#pragma once

#include "base/types.hpp"

/// The system's user database. It may be remote, so these calls block; nothing is cached, so a new account works at
/// once.
namespace tally::os {

Text unix_name(u32 uid);

std::optional<u32> unix_uid(const std::string& name);

}  // namespace tally::os
