#include "storage/dump/insertion.hpp"

#include <algorithm>

#include "storage/db/escapes.hpp"
#include "storage/dump/text.hpp"

namespace tally::storage::dump {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// `text` begins after the opening quote.
bool take_quoted(std::string_view& text, Bulk& rows) {
    std::string unescaped;
    for (std::size_t from = 0, at = 0; at < text.size(); ++at) {
        if (text[at] == '\\' && at + 1 < text.size()) {
            unescaped.append(text.substr(from, at - from)) += meaning_of_escape(text[at + 1]);
            from = ++at + 1;
        } else if (text[at] == '\'') {
            const std::string_view last = text.substr(from, at - from);
            from == 0 ? rows.add(last) : rows.add(std::move(unescaped.append(last)));
            text.remove_prefix(at + 1);
            return true;
        }
    }
    return false;
}

bool take_value(std::string_view& text, Bulk& rows) {
    if (take_prefix(text, "'")) return take_quoted(text, rows);
    if (take_prefix(text, "NULL")) {
        rows.add(std::optional<std::string_view>());
        return true;
    }
    const auto is_of_number = [](char letter) {
        return (letter >= '0' && letter <= '9') || letter == '-' || letter == '.' || letter == 'e';
    };
    const std::string_view number(text.begin(), std::ranges::find_if_not(text, is_of_number));
    rows.add(number);
    text.remove_prefix(number.size());
    return !number.empty();
}

bool take_row(std::string_view& text, Bulk& rows) {
    take_prefix(text, "\n");
    if (!take_prefix(text, "(")) return false;
    const std::size_t width = rows.empty() ? text.size() : rows.columns().size();
    std::size_t count = 0;
    do {
        if (++count > width || !take_value(text, rows)) return false;
    } while (take_prefix(text, ","));
    if (count != rows.columns().size() || !take_prefix(text, ")")) return false;
    rows.end_row();
    return true;
}

}  // namespace

std::optional<Insertion> parse_insertion(std::string_view statement) {
    const Text table = take_name(statement, "INSERT INTO ");
    if (!table || !take_prefix(statement, " VALUES")) return std::nullopt;
    take_prefix(statement, " ");
    std::optional<Insertion> insertion(std::in_place);
    insertion->table = *table;
    do {
        if (!take_row(statement, insertion->rows)) return std::nullopt;
    } while (take_prefix(statement, ","));
    if (!statement.empty()) return std::nullopt;
    return insertion;
}

}  // namespace tally::storage::dump
