#include "storage/server/callers.hpp"

namespace tally::storage {

std::vector<StoredUser> stored_users(Connection& db, const std::vector<std::string>& names) {
    std::vector<StoredUser> users;
    for (Rows rows = db.query(Sql("select name, admin_level from user_table where deleted = 0 and ? order by name",
                                  text_in("name", names)));
         rows.next();) {
        users.push_back({rows.get<std::string>(0), rows.get<u16>(1)});
    }
    return users;
}

std::vector<std::string> stored_user_names(Connection& db) {
    return db.column<std::string>(Sql("select name from user_table where deleted = 0"));
}

}  // namespace tally::storage
