#pragma once

#include <string>

namespace tally::storage {

/// The socket that `localhost` means: $MYSQL_UNIX_PORT, or the place where a distribution's server listens.
/// The library's own default may be in /tmp, where any user could put a socket and be told our password.
std::string local_socket();

}  // namespace tally::storage
