#pragma once

#include <functional>

#include "protocol/message_type.hpp"
#include "protocol/updates.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage {

/// A transaction that somebody answers for, and what must follow from it.
struct Change {
    Connection& db;
    std::string actor;  ///< The user name for the audit table.
    Time now = 0;

    /// Sent to the controllers after the commit, in order.
    protocol::Updates updates = {};

    /// Run just before the commit. Writes to rows that job records also need go here, because the transaction may
    /// wait at sacctmgr's prompt with its locks held.
    std::vector<std::function<void(Change&)>> before_commit = {};

    /// Run after the commit, for DDL. Each must check that it is still called for. A failure is only logged.
    std::vector<std::function<void(Connection&)>> after_commit = {};

    /// Runs that work.
    void finish();

    /// Adds a row to the audit table. `what` says which rows changed, and `info` how.
    void audit(protocol::MessageType action, std::string_view what, std::string_view cluster, const Text& info) const;
};

}  // namespace tally::storage
