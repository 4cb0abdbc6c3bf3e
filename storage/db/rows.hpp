#pragma once

#include <memory>
#include <string_view>

#include "base/types.hpp"

namespace tally::storage {

class Statement;

/// The result of a query, one row at a time: `while (rows.next()) rows.read(id, name);`
/// It must not outlive its connection.
class Rows {
public:
    /// One column of the current row, as the driver filled it in.
    struct Cell {
        enum class Kind : u8 { integer, real, text } kind = Kind::text;
        bool is_signed = false;
        char null = 0;
        char truncated = 0;
        u64 integer = 0;
        double real = 0;
        unsigned long length = 0;
        std::string buffer;
    };

    explicit Rows(std::shared_ptr<Statement> statement);
    Rows(Rows&&) noexcept = default;
    ~Rows();

    bool next();

    std::size_t width() const { return width_; }
    bool is_null(std::size_t column) const { return cells_[column].null != 0; }

    /// A text column, valid until the next row. NULL is empty.
    std::string_view view(std::size_t column) const {
        const Cell& cell = cells_[column];
        return cell.null || cell.kind != Cell::Kind::text ? std::string_view()
                                                          : std::string_view(cell.buffer.data(), cell.length);
    }

    /// Any column as any type. NULL is 0 or "", except for an optional.
    template <class T>
    T get(std::size_t column) const {
        T value{};
        load(column, value);
        return value;
    }

    /// The first columns, in order.
    template <class... Fields>
    void read(Fields&... fields) const {
        std::size_t column = 0;
        (load(column++, fields), ...);
    }

    template <class T>
        requires std::integral<T> || std::is_enum_v<T>
    void load(std::size_t column, T& field) const {
        const Cell& cell = cells_[column];
        field = static_cast<T>(cell.null ? 0 : cell.kind == Cell::Kind::integer ? cell.integer : to_integer(column));
    }
    void load(std::size_t column, double& field) const;
    void load(std::size_t column, std::string& field) const;

    template <class T>
    void load(std::size_t column, std::optional<T>& field) const {
        if (is_null(column)) return field.reset();
        if (!field) field.emplace();
        load(column, *field);
    }

private:
    u64 to_integer(std::size_t column) const;

    std::shared_ptr<Statement> statement_;
    const Cell* cells_;
    std::size_t width_;
};

}  // namespace tally::storage
