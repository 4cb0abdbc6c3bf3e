#pragma once

#include <stop_token>

#include "common/config/config.hpp"

namespace tally::daemon {

/// Every 2 s until `stop`: tells the log and `tallyctl doctor` of clusters whose records are not getting stored.
void report_stalls(const common::Config& config, const std::stop_token& stop);

}  // namespace tally::daemon
