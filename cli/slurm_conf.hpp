#pragma once

#include <filesystem>

#include "daemon/config/config.hpp"

namespace tally::cli {

/// Where Slurm's clients find slurm.conf: `$SLURM_CONF`, /etc/slurm, or the copy that slurmd keeps on a configless
/// cluster. None if there is no such file.
std::optional<std::filesystem::path> find_slurm_conf();

/// What a client needs of slurm.conf, under the names that slurmdbd.conf has for it: the daemon's addresses and port,
/// the time limits and the kind of authentication. All other keys are passed over unchecked.
daemon::Config read_slurm_conf(const std::filesystem::path& path);

}  // namespace tally::cli
