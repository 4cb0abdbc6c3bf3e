#pragma once

#include <string_view>

#include "base/types.hpp"

namespace tally::storage {

/// What differs between the servers that a connection may meet. Our SQL is the same for all of them.
struct Dialect {
    bool binds_arrays = false;      ///< A statement can take many rows of values. Only MariaDB itself offers that.
    bool reports_progress = false;  ///< The list of processes says how far an ALTER has come.
    bool reads_committed = true;    ///< Writers may use READ COMMITTED.
};

/// `capabilities` are the extended ones of the server's greeting, which a proxy gives in the server's place.
Dialect dialect_for(u64 capabilities, bool logs_statements);

/// `version` is the server's VERSION(). Throws DbError, naming the server, if it is too old.
void require_served_version(std::string_view version);

}  // namespace tally::storage
