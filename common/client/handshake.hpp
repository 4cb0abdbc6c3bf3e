#pragma once

#include <functional>

#include "common/client/peer_connection.hpp"
#include "protocol/envelope.hpp"

/// How tallyctl and a standby open a connection to an accounting daemon, ours or slurmdbd.
namespace tally::common {

/// The versions to offer a peer, in order. 24.11 is first, because every daemon from 24.11 to 26.05 takes it.
std::vector<protocol::Version> offered_versions();

/// The daemon is running, but takes none of the versions that we speak.
class VersionsRefused : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct DaemonConnection {
    PeerConnection peer;
    protocol::Version version;
};

/// Offers one version after another, each on a new connection from `connect`, until the daemon takes one. The
/// version in `hello` is ignored. Throws VersionsRefused, protocol::Error for any other refusal, or std::runtime_error
/// if the daemon does not answer within `patience`.
DaemonConnection connect_to_daemon(const std::function<PeerConnection()>& connect, protocol::Handshake hello,
                                   const std::function<void(protocol::Envelope&)>& sign, std::chrono::seconds patience);

}  // namespace tally::common
