#include "base/os/subprocess.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "base/os/sockets.hpp"
#include "base/text.hpp"

namespace tally::os {
namespace {

constexpr int poll_milliseconds = 5;

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

/// Every open descriptor is below this.
int descriptor_table_size() {
    constexpr std::string_view label = "\nFDSize:";
    const std::string status = read_file("/proc/self/status");
    return std::stoi(status.substr(status.find(label) + label.size()));
}

/// The child leads its own process group, and inherits neither our signal settings nor our sockets.
/// Its descriptors, from 0 up, are those given; -1 is /dev/null.
pid_t spawn(const Command& command, const std::vector<int>& descriptors) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int number = 0;
    for (const int given : descriptors) {
        given < 0 ? posix_spawn_file_actions_addopen(&files, number++, "/dev/null", O_RDWR, 0)
                  : posix_spawn_file_actions_adddup2(&files, given, number++);
    }
    // glibc has addclosefrom_np only from 2.34. Another thread may double the table before the child starts.
    for (const int end = 2 * descriptor_table_size(); number < end; ++number)
        posix_spawn_file_actions_addclose(&files, number);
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
bool collect(const Descriptor& pipe, std::string& output, std::size_t output_bytes_max, int milliseconds) {
    pollfd readable{.fd = pipe.get(), .events = POLLIN, .revents = 0};
    if (::poll(&readable, 1, milliseconds) <= 0) return false;
    std::array<char, 4096> buffer;
    const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
    if (count > 0 && output.size() < output_bytes_max) output.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0;
}

std::string failure_of(const std::string& program, int status) {
    return WIFSIGNALED(status) ? fmt::format("{} died of signal {}", program, WTERMSIG(status))
                               : fmt::format("{} exited with status {}", program, WEXITSTATUS(status));
}

Descriptor memory_file() {
    Descriptor file(::memfd_create("tallyctl", MFD_CLOEXEC));
    if (!file || ::fchmod(file.get(), 0600) != 0) throw_errno("cannot make a file in memory");
    return file;
}

}  // namespace

Ending run_to_end(const Command& command, const std::stop_token& stop) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
    const Descriptor reading(ends[0]), writing(ends[1]);
    using enum Command::Errors;
    const int errors = command.errors == with_output ? writing.get() : command.errors == nowhere ? -1 : STDERR_FILENO;
    const pid_t child = spawn(command, {-1, writing.get(), errors});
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
        collect(reading, output, command.output_bytes_max, poll_milliseconds);
    }
    while (output.size() < command.output_bytes_max && collect(reading, output, command.output_bytes_max, 0)) continue;
    return {status, std::move(output)};
}

std::string run(const Command& command, const std::stop_token& stop) {
    Ending ending = run_to_end(command, stop);
    if (ending.status != 0) throw std::runtime_error(failure_of(command.arguments[0], ending.status));
    return std::move(ending.output);
}

std::vector<std::string> environment_with(const std::string& name, const std::string& value) {
    std::vector<std::string> variables{name + '=' + value};
    for (char** variable = environ; *variable; ++variable) {
        if (!std::string_view(*variable).starts_with(name + '=')) variables.emplace_back(*variable);
    }
    return variables;
}

Text find_in_path(const std::string& name) {
    const char* folders = std::getenv("PATH");
    for (const std::string_view folder : split(folders ? folders : "/usr/bin", ':')) {
        const std::string path = fmt::format("{}/{}", folder, name);
        if (folder.starts_with('/') && ::access(path.c_str(), X_OK) == 0) return path;
    }
    return std::nullopt;
}

Child::Child(const Command& command, std::string_view secret)
    : program_(command.arguments.at(0)), errors_(memory_file()) {
    const Descriptor secret_file = memory_file();
    secret_file.write_all(secret, "cannot write a file in memory");
    // One socket is both its output and its input, which stays empty.
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot make a socket");
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    pid_ = spawn(command, {theirs.get(), theirs.get(), errors_.get(), secret_file.get()});
}

Child::~Child() {
    if (pid_ == 0) return;
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
}

std::string_view Child::read() {
    buffer_.resize(1 << 16);
    ssize_t count = 0;
    while ((count = ::read(socket_.get(), buffer_.data(), buffer_.size())) < 0 && errno == EINTR) continue;
    return {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

bool Child::has_output() const { return readable(socket_.get()); }

void Child::finish() {
    ::shutdown(socket_.get(), SHUT_WR);
    while (!read().empty()) continue;
    int status = 0;
    ::waitpid(std::exchange(pid_, 0), &status, 0);
    if (status == 0) return;
    const std::string said = read_file(fmt::format("/proc/self/fd/{}", errors_.get()));
    const std::string_view lines = std::string_view(said).substr(0, said.find_last_not_of('\n') + 1);
    throw std::runtime_error(
        fmt::format("{}: {:.500}", failure_of(program_, status), lines.substr(lines.rfind('\n') + 1)));
}

}  // namespace tally::os
