#include "storage/db/sparse_rows.hpp"

namespace tally::storage {

Sql SparseRows::names_in(const Group& group) {
    Sql names;
    for (const Column& column : group.columns) names.join(",", column.name);
    return names;
}

void SparseRows::insert(Connection& db, const Identifier& table) const {
    for (const auto& [written, group] : groups_) db.insert(table, names_in(group), group.rows);
}

void SparseRows::upsert(Connection& db, const Identifier& table) const {
    for (const auto& [written, group] : groups_) {
        Sql assignments;
        for (const auto& [name, on_duplicate, is_key] : group.columns) {
            if (is_key) continue;
            assignments.join(",", "? = ?", name,
                             on_duplicate.text().empty() ? Sql("values(?)", name) : Sql(on_duplicate));
        }
        db.insert(table, names_in(group), group.rows, assignments);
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
