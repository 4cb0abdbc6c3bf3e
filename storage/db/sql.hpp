#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/types.hpp"

namespace tally::storage {

/// SQL text. It is made only from a constant, so text from a user does not compile.
class Literal {
public:
    consteval Literal(const char* text) : text_(text) {}

    constexpr std::string_view text() const { return text_; }

    /// A piece of a constant is still no user's text.
    constexpr Literal part(std::size_t at, std::size_t length) const {
        Literal piece = *this;
        piece.text_ = text_.substr(at, length);
        return piece;
    }

private:
    std::string_view text_;
};

/// The name of a database, table or column, quoted.
class Identifier {
public:
    /// Throws if MariaDB could not hold the name.
    explicit Identifier(std::string_view name);

    const std::string& quoted() const { return quoted_; }

private:
    std::string quoted_;
};

using Value = std::variant<std::monostate, i64, u64, double, std::string>;

/// A statement, or part of one, with its values. Each `?` takes the next argument:
///
///     Sql("select name from ? where id in (?) and ?", table, ids, Sql("user = ?", name))
///
/// Numbers and strings are bound, an empty optional is NULL, and a vector becomes a list of bound values.
/// An Identifier, a Literal or another Sql is spliced in. A `?` past the last argument stays open, for a Bulk.
class Sql {
public:
    Sql() = default;

    template <class... Args>
    explicit Sql(Literal text, const Args&... arguments) {
        append(text, arguments...);
    }

    /// A statement that has been kept as its text and values, in the journal or in a backup.
    static Sql recorded(std::string text, std::vector<Value> values) {
        Sql statement;
        statement.text_ = std::move(text);
        statement.values_ = std::move(values);
        return statement;
    }

    template <class... Args>
    Sql& append(Literal text, const Args&... arguments) {
        std::string_view rest = text.text();
        ((copy_to_placeholder(rest), put(arguments)), ...);
        text_ += rest;
        return *this;
    }

    /// Appends, after `separator` unless this is still empty.
    template <class... Args>
    Sql& join(Literal separator, Literal text, const Args&... arguments) {
        if (!empty()) text_ += separator.text();
        return append(text, arguments...);
    }

    bool empty() const { return text_.empty(); }
    const std::string& text() const { return text_; }
    const std::vector<Value>& values() const { return values_; }

private:
    void copy_to_placeholder(std::string_view& rest);
    void bind(Value value);

    void put(const Sql& part);
    void put(const Literal& part) { text_ += part.text(); }
    void put(const Identifier& name) { text_ += name.quoted(); }
    void put(const Value& value) { bind(value); }
    void put(const std::string& value) { bind(value); }
    void put(std::string_view value) { bind(std::string(value)); }
    void put(const char* value) { bind(std::string(value)); }
    void put(std::nullopt_t) { bind({}); }
    void put(double value) { bind(value); }

    template <std::integral T>
    void put(T value) {
        bind(std::conditional_t<std::is_signed_v<T>, i64, u64>{value});
    }

    template <class T>
        requires std::is_enum_v<T>
    void put(T value) {
        put(static_cast<std::underlying_type_t<T>>(value));
    }

    template <class T>
    void put(const std::optional<T>& value) {
        value ? put(*value) : bind({});
    }

    template <class T>
    void put(const std::vector<T>& list) {
        if (list.empty()) text_ += "null";  // `x in (null)` matches nothing.
        for (const T& item : list) {
            if (&item != list.data()) text_ += ',';
            put(item);
        }
    }

    std::string text_;
    std::vector<Value> values_;
};

/// The conditions of a WHERE clause, all of which must hold.
class Filter {
public:
    template <class... Args>
    Filter& require(Literal condition, const Args&... arguments) {
        conditions_.join(" and ", "(?)", Sql(condition, arguments...));
        return *this;
    }

    /// The column is one of the values. A null or empty list adds no condition.
    template <class T>
    Filter& any_of(Literal column, const std::vector<T>& values) {
        return values.empty() ? *this : require("? in (?)", column, values);
    }
    Filter& any_of(Literal column, const std::vector<std::string>& values);
    template <class T>
    Filter& any_of(Literal column, const List<T>& values) {
        return any_of(column, items(values));
    }

    /// As any_of, for numbers that the client sends as text. Throws if one is not a number.
    Filter& any_number(Literal column, const List<std::string>& numbers);

    /// `condition(value)` holds for one of the values. A null or empty list adds no condition.
    template <class T>
    Filter& any(const List<T>& values, auto condition) {
        Sql alternatives;
        for (const T& value : items(values)) alternatives.join(" or ", "(?)", condition(value));
        return alternatives.empty() ? *this : require("?", alternatives);
    }

    bool empty() const { return conditions_.empty(); }

    /// The conditions without the word WHERE; `true` if there are none.
    Sql sql() const { return empty() ? Sql("true") : conditions_; }

private:
    Sql conditions_;
};

/// `column in (values)`, in a form that does not fail when a value is one that the column's character set lacks.
Sql text_in(Literal column, const std::vector<std::string>& values);

/// A whole number that a client sent as text. Throws if it is anything else.
i64 require_number(std::string_view text);

}  // namespace tally::storage
