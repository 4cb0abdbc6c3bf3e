#pragma once

#include <bitset>
#include <unordered_map>

#include "storage/db/absent_columns.hpp"
#include "storage/db/connection.hpp"

namespace tally::storage {

/// Rows that each set only some of a table's columns. Those that set the same ones share one bulk statement, so a
/// column that is left out keeps its value or gets its default.
///
/// In the column list an optional field is a value, and is left out when empty. A plain field is part of the key;
/// the key comes last. A third argument gives a column's value when an upsert finds the row there.
class SparseRows {
public:
    /// Columns that are `absent` are left out too.
    explicit SparseRows(AbsentColumns absent = {}) : absent_(std::move(absent)) {}

    /// Every call must give the same column list.
    void add(auto columns, const auto& row) {
        const bool first_row = groups_.empty();
        ColumnSet written;
        std::size_t at = 0;
        auto mark = [&](Literal name, const auto& field, Literal = "") {
            if (first_row) present_.set(at, !absent_.named_in(name.text()));
            written.set(at++, is_set(field));
        };
        columns(mark, row);
        written &= present_;

        Group& group = groups_[written];
        const bool first = group.rows.empty();
        at = 0;
        auto take = [&]<class Field>(Literal name, const Field& field, Literal on_duplicate = "") {
            if (!written[at++]) return;
            constexpr bool is_value = requires { field.has_value(); };
            if (first) group.columns.push_back({name, on_duplicate, !is_value});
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
    using ColumnSet = std::bitset<128>;  ///< By position in the column list.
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

    static Sql names_in(const Group& group);

    AbsentColumns absent_;
    ColumnSet present_;
    std::unordered_map<ColumnSet, Group> groups_;
};

}  // namespace tally::storage
