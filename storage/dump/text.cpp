#include "storage/dump/text.hpp"

#include <stdexcept>

#include "base/text.hpp"

namespace tally::storage::dump {
namespace {

constexpr std::string_view view_beginning = "/*!50001 CREATE ALGORITHM";
constexpr std::string_view trigger_beginning = "/*!50003 CREATE*/";

/// Each line comes with its newline.
void for_each_line(const Source& source, const auto& visit) {
    std::string line;
    for (std::string_view bytes; !(bytes = source()).empty(); line += bytes) {
        for (std::size_t end = 0; (end = bytes.find('\n')) != bytes.npos; bytes.remove_prefix(end + 1)) {
            visit(line.empty() ? bytes.substr(0, end + 1) : std::string_view(line += bytes.substr(0, end + 1)));
            line.clear();
        }
    }
    if (!line.empty()) visit(line + '\n');
}

u64 rows_in(std::string_view values) {
    u64 rows = 0;
    int depth = 0;
    bool in_text = false;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const char letter = values[at];
        if (letter == '\\') ++at;
        if (letter == '\'') in_text = !in_text;
        if (in_text) continue;
        if (letter == '(' && depth++ == 0) ++rows;
        if (letter == ')') --depth;
    }
    return rows;
}

/// A dump escapes the newlines in texts, so the delimiter at the end of a line ends a statement. The exception is a
/// trigger: its body is as it was typed, within a comment that servers read.
bool is_last_line(std::string_view before, std::string_view line, std::string_view ending) {
    if (!line.ends_with(ending)) return false;
    const bool is_trigger = (before.empty() ? line : before).starts_with(trigger_beginning);
    return !is_trigger || trim(line.substr(0, line.size() - ending.size())).ends_with("*/");
}

/// From the first `mark` on, or nothing.
std::string_view starting_at(std::string_view text, std::string_view mark) {
    return text.substr(std::min(text.find(mark), text.size()));
}

}  // namespace

void for_each_part(const Source& source, const std::function<void(std::string_view)>& visit) {
    constexpr std::string_view new_delimiter = "DELIMITER ";
    std::string statement, ending = ";\n";
    for_each_line(source, [&](std::string_view line) {
        if (statement.empty() && is_comment(line)) {
            visit(line);
        } else if (statement.empty() && line.starts_with(new_delimiter)) {
            ending = line.substr(new_delimiter.size());
        } else if (is_last_line(statement, line, ending)) {
            visit(statement += line.substr(0, line.size() - ending.size()));
            statement.clear();
        } else if (!statement.empty() || !trim(line).empty()) {
            statement += line;
        }
    });
    if (!statement.empty()) visit(statement);
}

Text take_name(std::string_view& text, std::string_view lead) {
    if (!text.starts_with(lead) || !text.substr(lead.size()).starts_with('`')) return std::nullopt;
    std::string name;
    for (std::size_t at = lead.size() + 1; at < text.size(); ++at) {
        if (text[at] == '`' && !text.substr(++at).starts_with('`')) {
            text.remove_prefix(at);
            return name;
        }
        name += text[at];
    }
    return std::nullopt;
}

void Census::take(std::string_view part) {
    complete_ = part.starts_with("-- Dump completed");
    if (const Text table = take_name(part, "CREATE TABLE ")) {
        contents_.rows_by_table[*table] = 0;
    } else if (const Text target = take_name(part, "INSERT INTO ")) {
        contents_.rows_by_table[*target] += rows_in(starting_at(part, " VALUES"));
    } else if (part.starts_with(view_beginning)) {
        constexpr std::string_view lead = "\n/*!50001 VIEW ";
        part = starting_at(part, lead);
        if (const Text view = take_name(part, lead)) contents_.views.insert(*view);
    }
}

const Contents& Census::result() const {
    if (!complete_) throw std::runtime_error("the dump breaks off before its end");
    return contents_;
}

Text without_definer(std::string_view statement) {
    if (!statement.starts_with(view_beginning) && !statement.starts_with("/*!50003 CREATE*/ /*!50017 DEFINER="))
        return std::nullopt;
    std::string_view rest = starting_at(statement, "DEFINER=");
    const std::string_view before = statement.substr(0, statement.size() - rest.size());
    if (!take_name(rest, "DEFINER=")) return std::nullopt;
    take_name(rest, "@");
    return std::string(before).append(rest);
}

}  // namespace tally::storage::dump
