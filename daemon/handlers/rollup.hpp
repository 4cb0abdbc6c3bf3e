#pragma once

#include "daemon/session/call.hpp"

namespace tally::daemon {

void roll_usage(Call& call, const protocol::RollUsage& request);
protocol::ReturnCode dump_archive(Call& call, const protocol::ArchiveDump& request);
protocol::ReturnCode load_archive(Call& call, const protocol::ArchiveLoad& request);

}  // namespace tally::daemon
