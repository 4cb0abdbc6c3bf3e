#pragma once

#include "common/client/peer_connection.hpp"
#include "protocol/envelope.hpp"

/// How we open a session with an accounting daemon, ours or stock: in the oldest version, which every release takes.
namespace tally::common {

/// It has yet to be signed.
protocol::Envelope handshake_message(const std::string& cluster, protocol::ConnectionType type, u16 port = 0);

/// Throws protocol::Error if the daemon refuses, and std::runtime_error if it does not answer.
void send_handshake(PeerConnection& link, const protocol::Envelope& signed_handshake, std::chrono::seconds patience);

}  // namespace tally::common
