#pragma once

#include <chrono>
#include <stop_token>

#include "protocol/types.hpp"

namespace tally::os {

struct Command {
    std::vector<std::string> arguments;    ///< The first is the program's path. No shell is involved.
    std::vector<std::string> environment;  ///< NAME=VALUE. The program gets no other variables.
    std::chrono::seconds time_limit;
};

/// Runs a program to its end, and returns the start of its standard output. Throws std::runtime_error, naming the
/// program and the cause, if it cannot be run, fails, or is killed for taking too long or because of `stop`.
std::string run(const Command& command, const std::stop_token& stop = {});

}  // namespace tally::os
