#pragma once

#include "daemon/session/call.hpp"

/// The handshake that opens a connection, and DBD_FINI, which commits or rolls back its transaction.
namespace tally::daemon {

/// Answers the first frame. Unless it authenticates the session, the reply hangs up. It does not throw.
Reply answer_handshake(Call& call, protocol::Packet request);

void finish(Call& call, const protocol::Fini& request);

}  // namespace tally::daemon
