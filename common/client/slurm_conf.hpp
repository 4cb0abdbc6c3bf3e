#pragma once

#include <chrono>

#include "common/client/credential.hpp"
#include "common/tls/settings.hpp"

namespace tally::common {

/// What a client of the daemon needs of slurm.conf.
struct ClientSettings {
    std::vector<std::string> hosts{"localhost"};  ///< The primary, then any standby.
    u16 port = 6819;
    std::chrono::seconds connect_timeout{2};
    std::chrono::seconds message_timeout{10};
    ClientAuth auth{.folder = "/etc/slurm"};
    TlsSettings tls;
};

/// Where Slurm's clients find slurm.conf: `$SLURM_CONF`, /etc/slurm, or the copy that slurmd keeps on a configless
/// cluster. None if there is no such file.
std::optional<std::filesystem::path> find_slurm_conf();

/// All other keys are passed over unchecked.
ClientSettings read_slurm_conf(const std::filesystem::path& path);

}  // namespace tally::common
