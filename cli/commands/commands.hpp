#pragma once

#include "cli/arguments/command.hpp"

namespace tally::cli {

/// Every command of tallyctl. One that has the name of a group comes before the group's members.
std::vector<Command> commands();

/// What each group of commands is for.
std::string group_summary(const std::string& group);

}  // namespace tally::cli
