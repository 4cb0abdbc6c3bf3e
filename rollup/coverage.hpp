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

    /// slurmdbd may have purged rows of these kinds that ended before these times. Many sites have none to purge, so
    /// that counts only once `detect_purges` finds a sign of it.
    Time suspensions_doubtful = 0, reservations_doubtful = 0;

    Time of(Subject subject) const { return subject == Subject::cluster ? cluster : associations; }

    void raise(Subject subject, Time time) {
        if (subject != Subject::cluster) associations = std::max(associations, time);
        cluster = std::max(cluster, time);
    }
};

/// The horizon for computing the hours of `range`. Records that are gone but did not overlap it do not count.
Horizon find_horizon(storage::Connection& db, const storage::ClusterName& cluster, const PurgePolicy& policy, Time now,
                     Span range = {0, for_ever});

/// The latest end among the purged rows of a table such as `job` that may have overlapped `range`, or 0.
Time latest_purged_end(storage::Connection& db, const storage::ClusterName& cluster, std::string_view table,
                       Retention retention, Time now, Span range);

/// slurmdbd keeps no account of its purges. This is the latest end among the jobs or events that it can have purged
/// under `retention`, or 0 if the stored usage shows that no job is missing. For other tables it is 0.
Time inherited_purge(storage::Connection& db, const storage::ClusterName& cluster, std::string_view table,
                     Retention retention, Time now);

/// Finds purges that no account tells of, by comparing stored hours with computed ones, and raises the horizon past
/// them. Usage that merely moves from one association to another is a correction, and no sign of a purge.
void detect_purges(storage::Connection& db, const storage::ClusterName& cluster, const Usage& stored,
                   const Usage& computed, Horizon& horizon);

}  // namespace tally::rollup
