#pragma once

#include "protocol/reports.hpp"
#include "storage/history/jobs/query.hpp"

/// Which jobs a report covers.
namespace tally::storage::reports {

/// The jobs of one cluster that a report covers, and that its reader may see.
struct Scope {
    ClusterName cluster;
    const protocol::JobChoice& choice;
    const std::optional<jobs::Viewer>& viewer;

    /// Conditions on the job table.
    Filter filter(Connection& db) const;

    /// The job ids of the runs that began before `until`, and that the database alone shows to be orphans.
    std::vector<u32> orphans(Connection& db, Time until, Time now) const;
};

/// A condition on a table of associations: it belongs to one of these accounts, or lies below it.
Sql lies_within(Connection& db, const ClusterName& cluster, const std::vector<std::string>& accounts);

/// The same by the accounts' own rows, since the lineage of a user's may end in a partition with an account's name.
Sql of_accounts_within(Connection& db, const ClusterName& cluster, const std::vector<std::string>& accounts);

}  // namespace tally::storage::reports
