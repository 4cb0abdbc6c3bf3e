#pragma once

#include "storage/db/connection.hpp"

namespace tally::storage {

/// Something that an administrator should put right.
struct Finding {
    std::string problem;
    std::string cure;
};

/// Settings of the server that are too small or that risk records, and tables that cannot hold UTF-8. It only reads.
std::vector<Finding> check_server(Connection& db);

/// Its two halves.
std::vector<Finding> check_settings(Connection& db);
std::vector<Finding> check_character_sets(Connection& db);

bool is_galera_node(Connection& db);

}  // namespace tally::storage
