#pragma once

#include "daemon/net/link.hpp"
#include "protocol/envelope.hpp"

/// How we open a session with an accounting daemon, ours or stock: in the oldest version, which every release takes.
namespace tally::daemon {

/// It has yet to be signed.
protocol::Envelope greeting(const std::string& cluster, protocol::ConnectionType type, u16 port = 0);

/// Throws protocol::Error if the daemon refuses, and std::runtime_error if it does not answer.
void send_greeting(Link& link, const protocol::Envelope& signed_greeting, std::chrono::seconds patience);

}  // namespace tally::daemon
