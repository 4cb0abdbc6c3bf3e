#pragma once

#include "daemon/services.hpp"

namespace tally::daemon {

/// Until `stop`, keeps the metrics of each cluster fresh. Scrapes then cost the database nothing.
void survey_clusters(Services& services, const std::stop_token& stop);

}  // namespace tally::daemon
