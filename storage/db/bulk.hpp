#pragma once

#include <deque>
#include <string_view>
#include <utility>

#include "storage/db/sql.hpp"

namespace tally::storage {

/// Many rows of values for one statement, which takes them in order and in as few round trips as the server allows.
///
///     Bulk rows;
///     for (const auto& use : uses) rows.row(use.id, use.seconds);
///     db.insert(table, Sql("id, alloc_secs"), rows);
///
/// A column keeps one type. Strings are not copied unless they are temporaries, so they must outlive the Bulk.
class Bulk {
public:
    struct Column {
        enum class Kind : u8 { signed_integer, unsigned_integer, real, text } kind = Kind::text;
        std::vector<u64> numbers;
        std::vector<const char*> texts;
        std::vector<unsigned long> lengths;
        std::vector<char> nulls;
    };

    template <class... Values>
    void row(Values&&... values) {
        (add(std::forward<Values>(values)), ...);
        end_row();
    }

    /// The next value of the current row.
    template <std::integral T>
    void add(T value) {
        add_number(std::is_signed_v<T> ? Column::Kind::signed_integer : Column::Kind::unsigned_integer,
                   static_cast<u64>(value));
    }
    void add(double value);
    void add(std::string_view value);
    void add(const char* value) { add(std::string_view(value)); }
    void add(const std::string& value) { add(std::string_view(value)); }
    void add(std::string&& value) { add(owned_.emplace_back(std::move(value))); }
    void add(Text&& value) { value ? add(std::move(*value)) : add(std::as_const(value)); }

    template <class T>
    void add(const std::optional<T>& value) {
        if (value) return add(*value);
        add(T{});
        columns_[next_column_ - 1].nulls.back() = 1;
    }

    void end_row();

    std::size_t size() const { return row_bytes_.size(); }
    bool empty() const { return row_bytes_.empty(); }
    const std::vector<Column>& columns() const { return columns_; }

    /// An upper bound on what a row takes in a packet.
    std::size_t bytes(std::size_t row) const { return row_bytes_[row]; }

private:
    Column& next_column(Column::Kind kind);
    void add_number(Column::Kind kind, u64 bits);

    std::vector<Column> columns_;
    std::vector<std::size_t> row_bytes_;
    std::deque<std::string> owned_;
    std::size_t next_column_ = 0;
    std::size_t open_row_bytes_ = 0;
};

}  // namespace tally::storage
