#include "storage/db/dialect.hpp"

#include <fmt/core.h>
#include <mysql.h>

#include "base/text.hpp"
#include "storage/db/error.hpp"

namespace tally::storage {

Dialect dialect_for(u64 capabilities, bool logs_statements) {
    const auto offers = [&](u64 flag) { return (capabilities & (flag >> 32)) != 0; };
    // A binary log of statements can hold neither arrays nor writes at READ COMMITTED.
    return {.binds_arrays = offers(MARIADB_CLIENT_STMT_BULK_OPERATIONS) && !logs_statements,
            .reports_progress = offers(MARIADB_CLIENT_PROGRESS),
            .reads_committed = !logs_statements};
}

void require_served_version(std::string_view version) {
    const std::vector<std::string_view> parts = split(version, '.');
    const auto major = parse_integer<u32>(parts.front());
    const auto minor = parts.size() > 1 ? parse_integer<u32>(parts[1]) : std::nullopt;
    if (!major || !minor) return;  // An admin can set any text.
    const bool is_mariadb = contains_ignoring_case(version, "MariaDB");
    if (std::pair(*major, *minor) >= (is_mariadb ? std::pair(10U, 3U) : std::pair(8U, 0U))) return;
    throw DbError(error_not_supported,
                  fmt::format("the server is {} {}, and tallydbd needs MariaDB 10.3 or MySQL 8.0, or a later release",
                              is_mariadb ? "MariaDB" : "MySQL", version.substr(0, version.find('-'))));
}

}  // namespace tally::storage
