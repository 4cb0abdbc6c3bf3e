#pragma once

#include "storage/db/bulk.hpp"

namespace tally::storage::dump {

/// An INSERT of a dump, taken apart. Its texts point into the statement.
struct Insertion {
    std::string table;
    Bulk rows;
};

/// None unless it is an INSERT that names no columns, and holds nothing but numbers, quoted texts and NULL.
std::optional<Insertion> parse_insertion(std::string_view statement);

}  // namespace tally::storage::dump
