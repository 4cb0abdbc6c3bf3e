#pragma once

#include <chrono>
#include <stop_token>

#include "base/os/descriptor.hpp"
#include "base/types.hpp"

namespace tally::os {

struct Command {
    std::vector<std::string> arguments;    ///< The first is the program's path. No shell is involved.
    std::vector<std::string> environment;  ///< NAME=VALUE. The program gets no other variables.
    std::chrono::seconds time_limit;
    /// Where `run` sends its standard error.
    enum class Errors { to_ours, with_output, nowhere } errors = Errors::to_ours;
    std::size_t output_bytes_max = 1 << 20;  ///< What it prints beyond this is dropped.
};

struct Ending {
    int status = 0;  ///< As waitpid gives it.
    std::string output;
};

/// As `run`, but a program that fails is no error.
Ending run_to_end(const Command& command, const std::stop_token& stop = {});

/// This process's environment, with one variable set.
std::vector<std::string> environment_with(const std::string& name, const std::string& value);

/// The path of a program in `$PATH`, if it is there.
Text find_in_path(const std::string& name);

/// Runs a program to its end, and returns the start of its standard output. Throws std::runtime_error, naming the
/// program and the cause, if it cannot be run, fails, or is killed for taking too long or because of `stop`.
std::string run(const Command& command, const std::stop_token& stop = {});

/// A program that we read from for as long as it takes, whatever the command's time limit. It is killed if it
/// is dropped unfinished.
class Child {
public:
    /// Where it finds `secret`, which is on no disk, command line or environment.
    static constexpr const char* secret_path = "/proc/self/fd/3";

    Child(const Command& command, std::string_view secret);
    Child(const Child&) = delete;
    ~Child();

    /// The next part of its standard output, valid until the next call. Empty at the end.
    std::string_view read();

    /// Whether it has printed something, or has ended.
    bool has_output() const;

    /// Ends its input and waits. If it fails, throws std::runtime_error with its last words.
    void finish();

private:
    std::string program_;
    Descriptor errors_, socket_;
    pid_t pid_ = 0;
    std::string buffer_;
};

}  // namespace tally::os
