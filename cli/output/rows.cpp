#include "cli/output/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/text.hpp"

namespace tally::cli {
namespace {

std::string heading_of(std::string name) {
    std::ranges::replace(name, '_', ' ');
    return upper_case(name);
}

std::size_t characters_in(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

bool begins_formula(char letter) { return letter == '=' || letter == '+' || letter == '-' || letter == '@'; }

}  // namespace

std::string csv_text(std::string_view text) {
    const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != ';' && letter != '"'; };
    if (text.empty() || (text.front() != ' ' && !begins_formula(text.front()) && std::ranges::all_of(text, is_plain)))
        return text.find(',') == text.npos ? std::string(text) : fmt::format("\"{}\"", text);
    std::string cell;
    // Where the decimal mark is a comma, spreadsheets begin a cell after each semicolon, even within quotes.
    bool begins_cell = true;
    for (const char letter : log::printable(text)) {
        if (begins_cell && begins_formula(letter)) cell += '\'';
        begins_cell = letter == ';' || (begins_cell && (letter == ' ' || letter == '"'));
        cell.append(letter == '"' ? 2 : 1, letter);
    }
    return cell.find_first_of(",;\"") == cell.npos ? cell : '"' + cell + '"';
}

std::string json_text(const std::string& text) {
    const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
    if (std::ranges::all_of(text, is_plain)) return '"' + text + '"';
    return nlohmann::ordered_json(text).dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

RowPrinter::RowPrinter(Format format, std::vector<Column> columns)
    : format_(format), columns_(std::move(columns)), widths_(columns_.size()) {
    if (format_ == Format::json) fmt::print("[");
    if (format_ != Format::csv) return;
    Cells names;
    for (const Column& column : columns_) names.emplace_back(column.name);
    print_csv(names);
}

void RowPrinter::add(const Cells& cells) {
    ++count_;
    if (format_ == Format::csv) return print_csv(cells);
    if (format_ == Format::json) return print_json(cells);
    if (count_ == 1) {
        auto& headings = held_.emplace_back();
        for (const Column& column : columns_) headings.push_back(heading_of(column.name));
    }
    auto& line = held_.emplace_back();
    for (const Text& cell : cells) line.push_back(cell ? log::printable(*cell) : "-");
}

void RowPrinter::flush() {
    for (const auto& cells : held_) {
        for (std::size_t at = 0; at < cells.size(); ++at) widths_[at] = std::max(widths_[at], characters_in(cells[at]));
    }
    for (const auto& cells : held_) {
        std::string line;
        for (std::size_t at = 0; at < cells.size(); ++at) {
            line += columns_[at].numeric ? fmt::format("{:>{}}  ", cells[at], widths_[at])
                                         : fmt::format("{:<{}}  ", cells[at], widths_[at]);
        }
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
    held_.clear();
}

void RowPrinter::finish() {
    flush();
    if (format_ == Format::json) fmt::print("{}]", count_ ? "\n  " : "");
}

void RowPrinter::print_csv(const Cells& cells) const {
    fmt::memory_buffer line;
    for (std::size_t at = 0; at < cells.size(); ++at) {
        if (at > 0) line.push_back(',');
        if (cells[at]) columns_[at].numeric ? line.append(*cells[at]) : line.append(csv_text(*cells[at]));
    }
    fmt::print("{}\n", std::string_view(line.data(), line.size()));
}

void RowPrinter::print_json(const Cells& cells) const {
    std::string line = count_ == 1 ? "\n    {" : ",\n    {";
    for (std::size_t at = 0; at < cells.size(); ++at) {
        line.append(at > 0 ? ", \"" : "\"").append(columns_[at].name).append("\": ");
        line += !cells[at] ? "null" : columns_[at].numeric ? *cells[at] : json_text(*cells[at]);
    }
    fmt::print("{}}}", line);
}

}  // namespace tally::cli
