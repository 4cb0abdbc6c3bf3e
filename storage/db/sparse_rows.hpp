#pragma once

#include <bitset>
#include <unordered_map>

#include "storage/db/column_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage {

/// Rows that each set only some of a table's columns. Those that set the same ones share one bulk statement, so a
/// column that is left out keeps its value or gets its default.
///
/// In the column list an optional field is a value, and is left out when empty. A plain field is part of the key;
/// the key comes last. A third argument gives a column's value when an upsert finds the row there.
class SparseRows {
public:
    /// Columns that `schema` lacks are left out too.
    explicit SparseRows(Schema schema = newest_schema) : schema_(schema) {}

    void add(auto columns, const auto& row) {
        Shape shape;
        std::size_t at = 0;
        auto mark = [&](ColumnName name, const auto& field, Literal = "") {
            shape.set(at++, name.since <= schema_ && is_set(field));
        };
        columns(mark, row);

        Group& group = groups_[shape];
        const bool first = group.rows.empty();
        auto take = [&]<class Field>(ColumnName name, const Field& field, Literal on_duplicate = "") {
            if (name.since > schema_ || !is_set(field)) return;
            constexpr bool is_value = requires { field.has_value(); };
            if (first) group.columns.push_back({name.text, on_duplicate, !is_value});
            if constexpr (is_value) {
                group.rows.add(*field);
            } else {
                group.rows.add(field);
            }
        };
        columns(take, row);
        group.rows.end_row();
    }

    void insert(Connection& db, const Identifier& table) const;
    void upsert(Connection& db, const Identifier& table) const;
    void update(Connection& db, const Identifier& table) const;

private:
    using Shape = std::bitset<128>;
    struct Column {
        Literal name;
        Literal on_duplicate;
        bool is_key;
    };
    struct Group {
        std::vector<Column> columns;
        Bulk rows;
    };

    static bool is_set(const auto& /*key*/) { return true; }
    template <class T>
    static bool is_set(const std::optional<T>& value) {
        return value.has_value();
    }

    static Sql insertion(const Identifier& table, const Group& group);

    Schema schema_;
    std::unordered_map<Shape, Group> groups_;
};

}  // namespace tally::storage
