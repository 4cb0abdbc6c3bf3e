#pragma once

#include "storage/change.hpp"
#include "storage/cluster_name.hpp"

/// Storing what controllers send. Each function may safely run twice with the same record, since a controller
/// sends again whatever it has not seen acknowledged.
namespace tally::storage::intake {

/// One transaction's work on one cluster.
class Context {
public:
    Context(Change& in, ClusterName name) : change(in), db(in.db), cluster(std::move(name)) {}

    Change& change;
    Connection& db;
    const ClusterName cluster;

    /// Has usage from `time` on rolled up again, if it has been already. A time of 0 is none.
    void usage_changed(Time time);

private:
    std::shared_ptr<Time> earliest_change_;
};

}  // namespace tally::storage::intake
