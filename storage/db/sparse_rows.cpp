#include "storage/db/sparse_rows.hpp"

namespace tally::storage {

Sql SparseRows::insertion(const Identifier& table, const Group& group) {
    Sql names, values;
    for (const Column& column : group.columns) {
        names.join(",", column.name);
        values.join(",", "?");
    }
    return Sql("insert into ? (?) values (?)", table, names, values);
}

void SparseRows::insert(Connection& db, const Identifier& table) const {
    for (const auto& [written, group] : groups_) db.execute(insertion(table, group), group.rows);
}

void SparseRows::upsert(Connection& db, const Identifier& table) const {
    for (const auto& [written, group] : groups_) {
        Sql assignments;
        for (const auto& [name, on_duplicate, is_key] : group.columns) {
            if (is_key) continue;
            assignments.join(",", "? = ?", name,
                             on_duplicate.text().empty() ? Sql("values(?)", name) : Sql(on_duplicate));
        }
        db.execute(insertion(table, group).append(" on duplicate key update ?", assignments), group.rows);
    }
}

void SparseRows::update(Connection& db, const Identifier& table) const {
    for (const auto& [written, group] : groups_) {
        Sql assignments, key;
        for (const Column& column : group.columns) {
            column.is_key ? key.join(" and ", "? = ?", column.name) : assignments.join(",", "? = ?", column.name);
        }
        if (!assignments.empty()) db.execute(Sql("update ? set ? where ?", table, assignments, key), group.rows);
    }
}

}  // namespace tally::storage
