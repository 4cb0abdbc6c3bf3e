#pragma once

#include "common/config/config.hpp"

/// A file in `StateDir` by which the daemon tells `tallyctl doctor` that records are not getting stored. The database
/// could not carry that news, since it is what fails.
namespace tally::common {

/// Write it again every few seconds while it holds. Throws std::system_error.
void write_stall_note(const Config& config, const std::string& text);
void remove_stall_note(const Config& config);

/// Nothing if there is none, or if it is older than 30 s and so was left by a daemon that has died.
Text read_stall_note(const Config& config);

}  // namespace tally::common
