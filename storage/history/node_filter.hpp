#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage {

/// Tells whether a job, step or reservation had any of some nodes. Their rows number nodes by position in the
/// cluster's node list as it was at their start, so this holds each such list's positions for the nodes wanted.
class NodeFilter {
public:
    /// A `start` of 0 covers all time.
    NodeFilter(Connection& db, const ClusterName& cluster, const std::string& hostlist, Time start, Time end);

    bool matches(std::string_view node_inx, Time start) const;

private:
    struct Period {
        Time start, end;
        std::vector<u64> positions;
    };

    std::vector<Period> periods_;
};

}  // namespace tally::storage
