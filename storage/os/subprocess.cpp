#include "storage/os/subprocess.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "storage/os/descriptor.hpp"

namespace tally::os {
namespace {

constexpr std::size_t output_bytes_max = 1 << 20;
constexpr int poll_milliseconds = 20;

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

/// The child leads its own process group, and inherits neither our signal settings nor our sockets.
pid_t spawn(const Command& command, int output) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    const int failure = ::posix_spawn(&child, command.arguments.at(0).c_str(), &files, &attributes,
                                      pointers_to(command.arguments).data(), pointers_to(command.environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    errno = failure;
    if (failure) throw_errno("cannot run " + command.arguments[0]);
    return child;
}

/// Waits briefly for output. False if none came.
bool collect(const Descriptor& pipe, std::string& output, int milliseconds) {
    pollfd readable{.fd = pipe.get(), .events = POLLIN, .revents = 0};
    if (::poll(&readable, 1, milliseconds) <= 0) return false;
    std::array<char, 4096> buffer;
    const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
    if (count > 0 && output.size() < output_bytes_max) output.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0;
}

}  // namespace

std::string run(const Command& command, const std::stop_token& stop) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
    const Descriptor reading(ends[0]), writing(ends[1]);
    const pid_t child = spawn(command, writing.get());
    const std::string& program = command.arguments[0];
    const auto deadline = std::chrono::steady_clock::now() + command.time_limit;

    std::string output;
    int status = 0;
    while (::waitpid(child, &status, WNOHANG) == 0) {
        if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) {
            ::kill(-child, SIGKILL);
            ::waitpid(child, &status, 0);
            throw std::runtime_error(
                stop.stop_requested() ? program + " was stopped"
                                      : fmt::format("{} did not end within {} s", program, command.time_limit.count()));
        }
        collect(reading, output, poll_milliseconds);
    }
    while (output.size() < output_bytes_max && collect(reading, output, 0)) continue;
    if (WIFSIGNALED(status)) throw std::runtime_error(fmt::format("{} died of signal {}", program, WTERMSIG(status)));
    if (status != 0) throw std::runtime_error(fmt::format("{} exited with status {}", program, WEXITSTATUS(status)));
    return output;
}

}  // namespace tally::os
