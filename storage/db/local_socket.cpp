#include "storage/db/local_socket.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

namespace tally::storage {

std::string local_socket() {
    // Debian and Ubuntu, the RHEL family, and SUSE.
    static constexpr std::array places{"/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/run/mysql/mysql.sock"};
    if (const char* chosen = std::getenv("MYSQL_UNIX_PORT"); chosen && *chosen) return chosen;
    const auto* found = std::ranges::find_if(places, [](const char* path) {
        std::error_code hidden;
        return std::filesystem::is_socket(path, hidden);
    });
    return found == places.end() ? places.front() : *found;
}

}  // namespace tally::storage
