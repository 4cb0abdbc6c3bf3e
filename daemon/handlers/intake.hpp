#pragma once

#include "daemon/session/call.hpp"
#include "protocol/controller.hpp"

/// A controller's queue. It keeps any message that is not answered with success, and everything behind it, so a
/// record is refused only for a cause that will pass. Success is sent only after the commit.
namespace tally::daemon {

Reply take_record(Call& call, protocol::Packet record);
Reply take_batch(Call& call, const protocol::Batch& batch);
protocol::ListOf<protocol::JobStartReply> take_job_starts(Call& call,
                                                          const protocol::ListOf<protocol::JobStart>& starts);

}  // namespace tally::daemon
