#include "storage/db/character_set.hpp"

namespace tally::storage {

namespace {

std::string remembered_character_set(Connection& db) {
    return db.value<std::string>(Sql("select value from tallydbd_settings where name = 'character_set'"))
        .value_or("utf8mb4");
}

}  // namespace

std::string slurmdbd_character_set(Connection& db) {
    // slurmdbd makes this procedure anew at each start, and the server notes the character set of that connection.
    const Text used =
        db.value<std::string>(Sql("select character_set_client from information_schema.routines"
                                  " where routine_schema = database() and routine_name = 'get_parent_limits'"));
    if (used) return used->starts_with("utf8") ? "utf8mb4" : *used;
    try {
        return remembered_character_set(db);
    } catch (const DbError& error) {
        if (error.fault() != Fault::missing && error.fault() != Fault::denied) throw;
        return "utf8mb4";
    }
}

void remember_character_set(Connection& db) {
    const std::string& name = db.login().character_set;
    if (remembered_character_set(db) != name)
        db.execute(Sql("replace into tallydbd_settings (name, value) values ('character_set', ?)", name));
}

}  // namespace tally::storage
