#pragma once

#include "storage/db/connection.hpp"

namespace tally::storage {

/// The character set in which to speak to this database. slurmdbd takes its client library's default, which in many
/// builds is latin1. UTF-8 text then lies in the tables byte for byte, and comes back whole only through latin1.
std::string slurmdbd_character_set(Connection& db);

/// Keeps this connection's character set in our own table, which backups include.
void remember_character_set(Connection& db);

}  // namespace tally::storage
