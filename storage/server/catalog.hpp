#pragma once

#include "storage/db/connection.hpp"

/// What the server says of the connection's database, whatever schema it has.
namespace tally::storage {

struct CatalogEntry {
    std::string name;
    bool is_view = false;
    std::string engine;
    /// The server's estimates. Free bytes belong to the table's file, and only that table can use them.
    u64 data_bytes = 0, index_bytes = 0, free_bytes = 0;

    u64 bytes() const { return data_bytes + index_bytes; }
};

std::vector<CatalogEntry> list_tables(Connection& db);

/// Throws if there is no such table.
CatalogEntry describe_table(Connection& db, const std::string& name);

/// Whether there is a table or view of this name.
bool has_table(Connection& db, std::string_view name);

/// Has the server estimate a table's size anew. By itself it does so only after a tenth of the rows have changed.
void analyze_table(Connection& db, const std::string& table);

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

/// The free bytes where the server keeps its tables or where it sorts, whichever are fewer. None unless it runs on
/// this host.
std::optional<u64> room_on_server(Connection& db);

}  // namespace tally::storage
