#pragma once

#include "daemon/session/call.hpp"
#include "protocol/status.hpp"

/// Requests about the daemon itself.
namespace tally::daemon {

Reply get_config(Call& call, const protocol::ConfigQuery& query);
protocol::Stats get_stats(Call& call, protocol::Empty request);
void clear_stats(Call& call, protocol::Empty request);
void reconfigure(Call& call, protocol::Empty request);
Reply shut_down(Call& call, protocol::Empty request);

}  // namespace tally::daemon
