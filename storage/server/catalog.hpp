#pragma once

#include "storage/db/connection.hpp"

/// What the server says of the connection's database, whatever schema it has.
namespace tally::storage {

struct CatalogEntry {
    std::string name;
    bool is_view = false;
    std::string engine;
    u64 bytes = 0;
};

std::vector<CatalogEntry> list_tables(Connection& db);

/// Whether there is a table or view of this name.
bool has_table(Connection& db, std::string_view name);

u64 count_rows(Connection& db, const std::string& table);

/// The other connections to this database. Without the PROCESS right, only those of the same login are seen.
u64 count_other_sessions(Connection& db);

std::string default_collation(Connection& db);

struct ServerFacts {
    std::string version;
    std::string account;  ///< As GRANT names it: 'slurm'@'localhost'.
    u64 buffer_pool_bytes = 0;
};

ServerFacts describe_server(Connection& db);

}  // namespace tally::storage
