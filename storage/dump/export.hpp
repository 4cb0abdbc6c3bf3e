#pragma once

#include "storage/db/connection.hpp"
#include "storage/dump/text.hpp"

namespace tally::storage::dump {

/// With only the host and the kind of TLS that a Connection would use now.
Login settle_host(const Login& login);

/// Has mariadb-dump or mysqldump dump the database from one snapshot. It takes no lock that would hold up intake.
/// A failure throws std::runtime_error, with the program's words.
Contents export_database(const Login& login, const std::function<void(std::string_view)>& write);

}  // namespace tally::storage::dump
