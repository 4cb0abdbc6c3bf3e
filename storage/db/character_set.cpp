#include "storage/db/character_set.hpp"

namespace tally::storage {

std::string slurmdbd_character_set(Connection& db) {
    // slurmdbd makes this procedure anew at each start, and the server notes the character set of that connection.
    const Text used =
        db.value<std::string>(Sql("select character_set_client from information_schema.routines"
                                  " where routine_schema = database() and routine_name = 'get_parent_limits'"));
    return !used || used->starts_with("utf8") ? "utf8mb4" : *used;
}

}  // namespace tally::storage
