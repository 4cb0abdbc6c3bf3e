#pragma once

#include "storage/db/connection.hpp"

/// The keys of slurmdbd's tables compare only the first 42 characters of a name, and we may not change them. An
/// administrator who adds a clashing name is refused. A controller cannot be, so its clashes are logged, and kept for
/// `tallyctl doctor`.
namespace tally::storage {

struct NameClash {
    std::string cluster;
    std::string kind;        ///< `TRES`, `node` or `wckey`.
    std::string name;        ///< The one that was not stored.
    std::string other_name;  ///< The one that holds its key.
    Time seen = 0;

    std::string describe() const;
};

/// The name that holds the key which `name` would have in `column`, among the rows that meet `rest_of_key`. It costs no
/// query for a name that is too short to clash.
Text find_clashing_name(Connection& db, const Identifier& table, Literal column, const std::string& name,
                        const Sql& rest_of_key);

/// Logs it, and keeps it as part of the caller's transaction.
void note_name_clash(Connection& db, const NameClash& clash);

/// Those of one cluster, and those that name no cluster.
std::vector<NameClash> list_name_clashes(Connection& db, const std::string& cluster);

}  // namespace tally::storage
