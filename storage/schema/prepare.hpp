#pragma once

#include "storage/db/connection.hpp"

/// What the daemon does to its database before it serves.
namespace tally::storage {

/// Creates the database named in `login` if it does not exist.
void create_database(const Login& login);

/// Throws DbError if the server would refuse the daemon's kinds of writes. It changes nothing.
void try_writes(Connection& db);

/// Checks the schema, then creates whichever tables and built-in rows are missing. What exists is left as it is.
/// `default_qos` are the names in `DefaultQOS`; their ids are returned, or that of "normal" if there are none.
std::vector<u32> prepare_schema(Connection& db, const std::vector<std::string>& default_qos);

}  // namespace tally::storage
