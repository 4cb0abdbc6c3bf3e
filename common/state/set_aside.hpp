#pragma once

#include <filesystem>

#include "protocol/wire.hpp"

/// Records that can never be stored as things stand. They are kept in `StateDir`, so that the controller's queue can
/// move on; docs/reliability.md gives the format.
namespace tally::common {

struct SetAsideRecord {
    std::string cluster;
    protocol::Version version = protocol::newest_version;
    Time time = 0;
    std::string reason;
    std::string packet;  ///< Type and body, as received.
};

/// Returns once the file is on disk. The same record always gets the same file. Throws if it cannot be written.
std::filesystem::path write_set_aside(const std::string& state_dir, const SetAsideRecord& record);

/// Oldest first.
std::vector<std::filesystem::path> set_aside_files(const std::string& state_dir);

/// Throws, naming the file, if it is not one of ours.
SetAsideRecord read_set_aside(const std::filesystem::path& file);

}  // namespace tally::common
