#include "storage/change.hpp"

namespace tally::storage {

void Change::finish() {
    for (const auto& work : std::exchange(before_commit, {})) work(*this);
}

void Change::audit(protocol::MessageType action, std::string_view what, std::string_view cluster,
                   const Text& info) const {
    db.execute(Sql("insert into txn_table (timestamp, action, name, actor, cluster, info) values (?, ?, ?, ?, ?, ?)",
                   now, action, what, actor, cluster, info));
}

}  // namespace tally::storage
