#pragma once

#include <map>

#include "base/span.hpp"
#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage::usage {

/// Purged rows that ended in one hour.
struct PurgedHour {
    Time earliest_begin = for_ever;
    Time latest_end = 0;
    i64 rows = 0;
};

/// By the start of the local hour.
using PurgedHours = std::map<Time, PurgedHour>;

/// Which rows of one table, such as `job`, have been purged and not loaded back. Rollups and reports ask, so that they
/// do not take the records that are left for the whole.
///
/// tallydbd_purges has the total, which release 0.2.0 also keeps, and tallydbd_purged_hours has the same rows by hour.
/// Whatever the total has beyond the hours may have ended at any time up to its latest end.
class PurgeAccount {
public:
    PurgeAccount(Connection& db, const ClusterName& cluster, std::string_view table);

    /// False until `open` has run, on any connection.
    bool is_open() const;

    /// `inherited` is the latest end that slurmdbd may have purged before, or 0. This may commit an open transaction.
    void open(Time inherited);

    /// The latest end among the rows that are gone and that overlapped `range`, or 0.
    Time latest_counted_end(Span range) const;

    /// The latest end among the rows that are gone and whose hours are not known, or 0.
    Time latest_uncounted_end() const;

    /// Call these in the transaction that deletes or inserts the rows. `total` is the number really deleted.
    void count_out(const PurgedHours& hours, i64 total);
    void count_back_in(const std::map<Time, i64>& rows_by_hour);

private:
    /// Brings the hours into agreement with a total that release 0.2.0 has changed.
    void reconcile();
    void add(Time hour, const PurgedHour& purged);
    i64 rows_in(Literal table) const;

    Connection& db_;
    Sql key_values_, key_;
    bool has_totals_, has_hours_;
};

}  // namespace tally::storage::usage
