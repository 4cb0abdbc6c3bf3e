#pragma once

#include "storage/db/connection.hpp"
#include "storage/dump/text.hpp"

namespace tally::storage::dump {

/// Runs a dump in the login's database. The login becomes the definer of its views and triggers.
/// Several connections share its tables, and `open` gives each the dump from its start.
void import_database(Login login, const std::function<Source()>& open);

}  // namespace tally::storage::dump
