#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tally::common::config {

/// One `Key=Value`.
struct Assignment {
    std::string key;
    std::string value;
    std::string origin;             ///< The file and line, for messages.
    bool cut_by_comment = false;    ///< A `#` touched the value, or stood inside its quotes.
    bool lost_a_backslash = false;  ///< A backslash before an ordinary character was dropped.
};

/// What was dropped from one line of a file.
struct LineEnd {
    bool continues = false;  ///< It ended in a backslash.
    bool comment_touches = false;
    bool lost_a_backslash = false;
};

/// Adds a line to `text` without its comment and escapes. slurm.conf and slurmdbd.conf share these rules.
LineEnd append_line(std::string& text, std::string_view raw);

/// Whether a file may hold a password, and so must be closed to other users.
enum class Secrecy { secret, open };

/// The assignments of a file in Slurm's syntax, with those of the files it includes. Throws ConfigError.
std::vector<Assignment> read_assignments(const std::filesystem::path& path, Secrecy secrecy);

}  // namespace tally::common::config
