#pragma once

#include "rollup/run.hpp"

namespace tally::rollup {

/// The purges that follow a rollup. As in slurmdbd, the settings in hours are applied when an hour has been rolled up,
/// and so on for days and months. A purge stays due, after a restart too, until it has succeeded.
///
/// The caller holds RetryingConnection::exclusively.
class DuePurges {
public:
    DuePurges(RetryingConnection& connection, const storage::ClusterName& cluster, const PurgePolicy& policy)
        : connection_(connection), cluster_(cluster), policy_(policy) {}

    /// Call it before a rollup from the marks, since the process may be killed as soon as that has moved one.
    void note_before_rollup(Time now = calendar::now());

    /// Runs those that this rollup or an earlier one made due. It tries all three units, and then throws the first
    /// failure.
    void run(const Report& rolled, Time now = calendar::now());

private:
    bool has_work(Period unit) const;

    RetryingConnection& connection_;
    const storage::ClusterName& cluster_;
    const PurgePolicy& policy_;
};

}  // namespace tally::rollup
