#pragma once

#include "rollup/arithmetic.hpp"

/// Which times lack usage, and which can no longer be computed.
namespace tally::rollup {

/// The runs of periods within `span` in which the cluster was registered but has no usage row.
std::vector<Span> find_gaps(storage::Connection& db, const storage::ClusterName& cluster, Period period, Span span);

/// Usage before these times rests on records that were purged.
struct Horizon {
    Time associations = 0;  ///< And QOS and wckeys, which rest on jobs, suspensions and reservations.
    Time cluster = 0;       ///< Also rests on events, so it is never the earlier one.

    Time of(Subject subject) const { return subject == Subject::cluster ? cluster : associations; }

    void raise(Subject subject, Time time) {
        if (subject != Subject::cluster) associations = std::max(associations, time);
        cluster = std::max(cluster, time);
    }
};

Horizon find_horizon(storage::Connection& db, const storage::ClusterName& cluster, const PurgePolicy& policy, Time now);

/// The latest end among the purged rows of a table such as `job`, or 0.
Time latest_purged_end(storage::Connection& db, const storage::ClusterName& cluster, std::string_view table,
                       Retention retention, Time now);

/// slurmdbd keeps no account of its purges. This is the latest end that it can have purged under `retention`, or 0.
Time inherited_purge(storage::Connection& db, const storage::ClusterName& cluster, std::string_view table,
                     Retention retention, Time now);

/// Finds purges that no setting tells of, in hours before any job or event on record ended: node time that has shrunk,
/// or a registration that has vanished. Raises the horizon past them.
void detect_purges(storage::Connection& db, const storage::ClusterName& cluster, const Usage& stored,
                   const Usage& computed, Horizon& horizon);

}  // namespace tally::rollup
