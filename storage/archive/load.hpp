#pragma once

#include "storage/db/connection.hpp"

/// Loading archives. The caller provides the transaction, and rolls it back if these throw.
namespace tally::storage::archive {

struct Loaded {
    u64 rows = 0;
    u64 skipped = 0;  ///< Rows whose key was taken; those in the database were kept.
};

/// Loads a file in Slurm's format or in plain SQL. Errors name the file.
Loaded load_file(Connection& db, const std::string& path);

/// Runs INSERT, DELETE and TRUNCATE statements on the tables that can be archived. It also takes the names that tables
/// and columns had when all clusters shared one set, and picks the table by the `cluster` column.
Loaded load_sql(Connection& db, std::string_view text);

}  // namespace tally::storage::archive
