#pragma once

#include "common/config/config.hpp"
#include "storage/db/connection.hpp"

namespace tally::common {

/// The `Storage*` settings as a login. With `StoragePassScript`, connecting runs it whenever its token has aged.
storage::Login database_login(const Config& config);

/// The error's text and, if the login was denied, what in the configuration may be the cause.
std::string explain(const storage::DbError& error, const Config& config);

}  // namespace tally::common
