#pragma once

#include <span>

#include "storage/admin/edit.hpp"

// Reads rolled-up usage, for sreport.

namespace tally::storage::admin {

/// Whole hours, and the coarsest table that can answer for them.
struct UsageWindow {
    Time start = 0;
    Time end = 0;
    std::string_view period;  ///< "hour", "day" or "month".
};

/// In local time. Without a start or an end, they are those of yesterday.
UsageWindow usage_window(Time start, Time end, Time now);

bool wants_usage(const AssociationQuery& query);

/// Gives each association its usage and, unless the query asks for it ungrouped, that of all below it.
void fill_usage(Connection& db, const ClusterName& cluster, std::span<Association> assocs,
                const AssociationQuery& query);

void fill_usage(Connection& db, const ClusterName& cluster, std::span<Wckey> wckeys, Time start, Time end);

std::vector<ClusterUsage> cluster_usage(Connection& db, const ClusterName& cluster, Time start, Time end);

}  // namespace tally::storage::admin
