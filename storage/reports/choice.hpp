#pragma once

#include <map>

#include "protocol/reports.hpp"
#include "storage/history/jobs/query.hpp"

/// What the usage report and the job export share.
namespace tally::storage::reports {

/// The jobs of one cluster that a report covers, and that its reader may see.
struct Scope {
    ClusterName cluster;
    const protocol::JobChoice& choice;
    const std::optional<jobs::Viewer>& viewer;

    /// Conditions on the job table.
    Filter filter() const;
};

/// A job's user is that of its association, as in sreport. Without one, it is the Unix name or else the uid.
class UserNames {
public:
    const std::string& of_uid(u32 uid);

private:
    std::map<u32, std::string> known_;
};

std::map<u32, std::string> qos_names(Connection& db);

}  // namespace tally::storage::reports
