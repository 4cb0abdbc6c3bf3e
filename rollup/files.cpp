#include "rollup/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "protocol/error.hpp"

namespace tally::rollup {
namespace {

using protocol::Code;
using protocol::Error;

/// Slurm's clients show a system error's number as its text.
[[noreturn]] void fail(int number, std::string_view action, const std::string& path) {
    throw Error(static_cast<Code>(number), fmt::format("cannot {} {}: {}", action, path, std::strerror(number)));
}

struct OnExit {
    std::function<void()> action;
    ~OnExit() { action(); }
};

/// Unlike a plain rename, this never replaces a file. NFS lacks the first way, and some other file systems the second.
bool give_name(const std::string& from, const std::string& to) {
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
    if (errno != EEXIST && ::link(from.c_str(), to.c_str()) == 0) return true;
    if (errno != EEXIST) fail(errno, "create", to);
    return false;
}

void sync_folder(const std::string& path) {
    const int folder = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return ::sync();  // A folder may be writable without being readable.
    const OnExit close{[&] { ::close(folder); }};
    if (::fsync(folder) != 0 && errno != EINVAL) fail(errno, "flush", path);
}

/// The child leads a process group of its own, and inherits no socket and no signal setting.
pid_t spawn(std::string path, std::vector<std::string>& environment) {
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawn_file_actions_init(&actions);
    const OnExit destroy{[&] {
        ::posix_spawnattr_destroy(&attributes);
        ::posix_spawn_file_actions_destroy(&actions);
    }};
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    ::posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    std::vector<char*> variables;
    for (std::string& variable : environment) variables.push_back(variable.data());
    variables.push_back(nullptr);
    const std::vector<char*> arguments{path.data(), nullptr};
    pid_t child = 0;
    const int error = ::posix_spawn(&child, path.c_str(), &actions, &attributes, arguments.data(), variables.data());
    if (error != 0) fail(error, "run", path);
    return child;
}

}  // namespace

std::string write_new_file(const std::filesystem::path& folder, const std::string& name, std::string_view bytes) {
    std::string draft = folder / ".tallydbd-XXXXXX";
    const int file = ::mkostemp(draft.data(), O_CLOEXEC);
    if (file < 0) fail(errno, "create a file in", folder);
    const OnExit clean_up{[&] {
        ::close(file);
        ::unlink(draft.c_str());
    }};
    const std::string wanted = folder / name;
    while (!bytes.empty()) {
        const ssize_t written = ::write(file, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) fail(errno, "write", wanted);
        if (written > 0) bytes.remove_prefix(written);
    }
    if (::fsync(file) != 0) fail(errno, "write", wanted);

    std::string path = wanted;
    for (int number = 2; !give_name(draft, path); ++number) path = fmt::format("{}.{}", wanted, number);
    sync_folder(folder);
    return path;
}

void run_script(const std::string& path, std::vector<std::string> environment, const std::function<void()>& wait) {
    const pid_t child = spawn(path, environment);
    int status = 0;
    try {
        while (::waitpid(child, &status, WNOHANG) == 0) wait();
    } catch (...) {
        ::kill(-child, SIGKILL);
        ::waitpid(child, &status, 0);
        throw;
    }
    if (WIFSIGNALED(status)) throw Error(Code::error, fmt::format("{} died of signal {}", path, WTERMSIG(status)));
    if (status != 0) throw Error(Code::error, fmt::format("{} exited with status {}", path, WEXITSTATUS(status)));
}

}  // namespace tally::rollup
