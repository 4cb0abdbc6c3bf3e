#pragma once

#include <filesystem>

#include "protocol/envelope.hpp"

namespace tally::common {

/// What slurm.conf, or slurmdbd.conf, says of authentication. An empty text is a setting left out.
struct ClientAuth {
    std::string auth_type;
    std::string auth_info;
    std::string cluster;
    std::filesystem::path folder;  ///< Of that file.
};

/// Gives a message the credential of this process's user, from where Slurm's commands get theirs: `$SLURM_JWT`, munged,
/// or under auth/slurm the socket of sackd, slurmd or slurmctld. With no such socket it uses the key, if this user may
/// read it. It blocks, and throws with the cause.
void sign_as_client(protocol::Envelope& message, const ClientAuth& auth);

/// Whether sackd, slurmd or slurmctld listens on this host, which Slurm's commands need under auth/slurm.
bool has_sack_socket(const std::string& cluster);

}  // namespace tally::common
