#pragma once

#include "base/types.hpp"

namespace tally::daemon {

/// slurmdbd's flags, and our `-o` and `--read-only`.
struct Arguments {
    enum class Action { serve, help, version, schema_version };

    Action action = Action::serve;
    bool foreground = false;
    bool read_only = false;
    bool enter_log_folder = false;
    int verbosity = 0;
    std::optional<int> nice;
    std::vector<std::string> overrides;
};

/// Throws std::invalid_argument with the cause.
Arguments parse_arguments(int count, char** words);

extern const char* const usage_text;

}  // namespace tally::daemon
