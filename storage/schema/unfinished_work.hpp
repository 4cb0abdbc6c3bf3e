#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage {

/// Notes in tallydbd_unfinished_work of one kind of work on one cluster. Work that cannot be one transaction is noted
/// before it begins and cleared when it has succeeded, so that the hourly run makes up for what failed or was killed.
/// Without that table, as when tallyctl works on a database of slurmdbd's, there are no notes.
class UnfinishedWork {
public:
    /// `kind` is stored, so it must not change between releases.
    UnfinishedWork(Connection& db, const ClusterName& cluster, std::string kind);

    /// `since` is the time from which the work begins, if it has one.
    void note(Time since = 0) const;
    void clear(Time since = 0) const;

    /// The times that are noted, earliest first.
    std::vector<Time> noted() const;

    /// The clusters that have a note of this kind.
    static std::vector<ClusterName> clusters(Connection& db, std::string_view kind);

private:
    Connection& db_;
    std::string cluster_, kind_;
    bool has_table_;
};

}  // namespace tally::storage
