#pragma once

#include "protocol/events.hpp"
#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// Reading a cluster's event table.
namespace tally::storage {

std::vector<protocol::Event> list_events(Connection& db, const ClusterName& cluster, const protocol::EventQuery& query,
                                         Time now);

/// A cloud node runs on one instance from the end of one powered-down event to the start of the next.
std::vector<protocol::Instance> list_instances(Connection& db, const ClusterName& cluster,
                                               const protocol::InstanceQuery& query, Time now);

}  // namespace tally::storage
