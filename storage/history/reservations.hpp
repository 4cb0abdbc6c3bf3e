#pragma once

#include "protocol/events.hpp"
#include "storage/history/jobs/query.hpp"

namespace tally::storage {

/// The reservations that match, in order of start and name. If usage is asked for, it counts the jobs that `viewer` may
/// see.
std::vector<protocol::Reservation> list_reservations(Connection& db, const ClusterName& cluster,
                                                     const protocol::ReservationQuery& query,
                                                     const std::optional<jobs::Viewer>& viewer, Time now);

}  // namespace tally::storage
