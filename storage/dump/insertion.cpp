#include "storage/dump/insertion.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "storage/db/escapes.hpp"
#include "storage/dump/text.hpp"

namespace tally::storage::dump {
namespace {

/// The values of all rows in order, as they are written.
struct Literals {
    std::vector<std::string_view> values;
    std::size_t width = 0;
};

bool take_letter(std::string_view& text, char letter) {
    if (!text.starts_with(letter)) return false;
    text.remove_prefix(1);
    return true;
}

/// Of the quoted text, number or NULL at the front. 0 for anything else.
std::size_t length_of_literal(std::string_view text) {
    if (text.starts_with('\'')) {
        for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
            if (text[at] == '\'') return at + 1;
        }
        return 0;
    }
    if (text.starts_with('N')) return text.starts_with("NULL") ? 4 : 0;
    const auto is_of_number = [](char letter) {
        return (letter >= '0' && letter <= '9') || letter == '-' || letter == '.' || letter == 'e';
    };
    return std::ranges::find_if_not(text, is_of_number) - text.begin();
}

bool take_row(std::string_view& text, Literals& literals) {
    take_letter(text, '\n');
    if (!take_letter(text, '(')) return false;
    const std::size_t before = literals.values.size();
    do {
        const std::size_t length = length_of_literal(text);
        if (length == 0) return false;
        literals.values.push_back(text.substr(0, length));
        text.remove_prefix(length);
    } while (take_letter(text, ','));
    if (before == 0) literals.width = literals.values.size();
    return literals.values.size() - before == literals.width && take_letter(text, ')');
}

bool is_null(std::string_view literal) { return literal.front() == 'N'; }

void add_as_text(Bulk& rows, std::string_view literal) {
    if (is_null(literal)) return rows.add(std::optional<std::string_view>());
    if (literal.front() == '\'') literal = literal.substr(1, literal.size() - 2);
    if (literal.find('\\') == literal.npos) return rows.add(literal);
    std::string text;
    for (std::size_t at = 0; at < literal.size(); ++at)
        text += literal[at] == '\\' ? meaning_of_escape(literal[++at]) : literal[at];
    rows.add(std::move(text));
}

/// A column keeps one type, so it goes as text if any of its values is no whole number.
Bulk rows_of(const Literals& literals) {
    const auto& [values, width] = literals;
    std::vector<std::optional<i64>> numbers(values.size());
    std::vector<char> is_text(width);
    for (std::size_t row = 0; row < values.size(); row += width) {
        for (std::size_t column = 0, at = row; column < width; ++column, ++at) {
            if (is_text[column] || is_null(values[at])) continue;
            numbers[at] = parse_integer<i64>(values[at]);
            is_text[column] = static_cast<char>(!numbers[at]);
        }
    }
    Bulk rows;
    for (std::size_t row = 0; row < values.size(); row += width) {
        for (std::size_t column = 0, at = row; column < width; ++column, ++at)
            is_text[column] ? add_as_text(rows, values[at]) : rows.add(numbers[at]);
        rows.end_row();
    }
    return rows;
}

}  // namespace

std::optional<Insertion> parse_insertion(std::string_view statement) {
    constexpr std::string_view keyword = " VALUES";
    const Text table = take_name(statement, "INSERT INTO ");
    if (!table || !statement.starts_with(keyword)) return std::nullopt;
    statement.remove_prefix(keyword.size());
    take_letter(statement, ' ');
    Literals literals;
    do {
        if (!take_row(statement, literals)) return std::nullopt;
    } while (take_letter(statement, ','));
    if (!statement.empty()) return std::nullopt;
    return Insertion{*table, rows_of(literals)};
}

}  // namespace tally::storage::dump
