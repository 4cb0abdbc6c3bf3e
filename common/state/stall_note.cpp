#include "common/state/stall_note.hpp"

#include <fmt/core.h>

#include "base/os/descriptor.hpp"

namespace tally::common {

namespace {

std::filesystem::path stall_note_path(const Config& config) {
    return std::filesystem::path(config.state_dir) / fmt::format("stalled-{}", config.dbd_port);
}

}  // namespace

void write_stall_note(const Config& config, const std::string& text) {
    os::replace_file(stall_note_path(config), text);
}

void remove_stall_note(const Config& config) {
    std::error_code ignored;
    std::filesystem::remove(stall_note_path(config), ignored);
}

Text read_stall_note(const Config& config) {
    std::error_code absent;
    const auto written = std::filesystem::last_write_time(stall_note_path(config), absent);
    if (absent || std::filesystem::file_time_type::clock::now() - written > std::chrono::seconds(30))
        return std::nullopt;
    return os::read_file(stall_note_path(config));
}

}  // namespace tally::common
