#pragma once

#include <filesystem>

#include "base/os/subprocess.hpp"
#include "cli/arguments/command.hpp"

namespace tally::cli {

/// A `tallydbd --read-only` on a free port, and a slurm.conf that sends Slurm's commands there. Both go with this
/// object.
class Trial {
public:
    /// Returns once the daemon serves. Throws with its last words if it does not.
    Trial(const Invocation& invocation, const std::filesystem::path& live_slurm_conf);
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial();

    std::filesystem::path slurm_conf() const { return folder_ / "slurm.conf"; }

private:
    void await_daemon();
    void write_slurm_conf(const std::filesystem::path& live);

    const u16 port_;
    os::Child daemon_;
    std::filesystem::path folder_;
};

}  // namespace tally::cli
