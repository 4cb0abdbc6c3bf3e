#pragma once

#include "daemon/call.hpp"

/// The beginning of a connection, and the ends of its transactions.
namespace tally::daemon {

/// Answers the first frame. Unless it authenticates the session, the reply hangs up. It does not throw.
Reply greet(Call& call, protocol::Packet request);

void finish(Call& call, const protocol::Fini& request);

}  // namespace tally::daemon
