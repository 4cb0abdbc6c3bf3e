#include "common/config/syntax.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "base/text.hpp"
#include "common/config/config.hpp"

namespace tally::common::config {
namespace {

namespace fs = std::filesystem;

constexpr int include_depth_max = 16;

/// A line without its comment and escapes, joined with those that continue it.
struct Line {
    std::string text;
    std::string origin;
    bool comment_touches = false;
    bool lost_a_backslash = false;

    [[noreturn]] void refuse(std::string_view cause) const { throw ConfigError(fmt::format("{}: {}", origin, cause)); }
};

void check_mode(const fs::path& path, Secrecy secrecy, const std::string& subject) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        throw ConfigError(fmt::format("{} cannot be read: {}", subject, std::strerror(errno)));
    }
    if (S_ISDIR(status.st_mode)) throw ConfigError(subject + " is a directory");
    const mode_t mode = status.st_mode & 0777;
    const mode_t loosest = secrecy == Secrecy::secret ? 0640 : 0644;
    if (mode & ~loosest) {
        throw ConfigError(fmt::format("{} has mode {:o}; it must be {:o} or stricter", subject, mode, loosest));
    }
}

std::vector<Line> read_lines(const fs::path& path, const std::string& subject) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw ConfigError(fmt::format("{} cannot be read: {}", subject, std::strerror(errno)));
    std::vector<Line> lines;
    bool continued = false;
    std::string raw;
    for (int number = 1; std::getline(file, raw); ++number) {
        if (number == 1 && raw.starts_with("\xef\xbb\xbf")) raw.erase(0, 3);
        if (!continued) lines.push_back({.origin = fmt::format("{}, line {}", path.string(), number)});
        if (raw.find('\0') != raw.npos) lines.back().refuse("there is a NUL byte; save the file as UTF-8, not UTF-16");
        if (trim(raw).find('\r') != raw.npos) lines.back().refuse("lines must end in LF or CRLF, not in CR alone");
        const LineEnd end = append_line(lines.back().text, raw);
        continued = end.continues;
        lines.back().comment_touches = end.comment_touches;
        lines.back().lost_a_backslash |= end.lost_a_backslash;
    }
    return lines;
}

/// Messages never quote the line, which may be a password.
Assignment parse_assignment(const Line& line) {
    const std::string_view text = trim(line.text);
    const std::size_t equals = text.find('=');
    // Slurm takes `Key+=Value` and the like for `Key=Value`.
    const bool has_operator =
        equals != text.npos && equals > 0 && std::string_view("+-*/").find(text[equals - 1]) != text.npos;
    const std::string_view key = trim(text.substr(0, equals - (has_operator ? 1 : 0)));
    const auto in_key = [](unsigned char letter) { return std::isalnum(letter) || letter == '_' || letter == '.'; };
    if (equals == text.npos || key.empty() || !std::ranges::all_of(key, in_key)) {
        const bool ascii = std::ranges::all_of(key, [](unsigned char letter) { return letter < 0x80; });
        line.refuse(ascii ? "expected Key=Value" : "expected Key=Value, but found a character that is not ASCII");
    }

    std::string_view value = trim(text.substr(equals + 1));
    if (value.empty()) {
        line.refuse(fmt::format("{} has no value{}", key, line.comment_touches ? "; write \\# for a literal #" : ""));
    }
    const bool quoted = value.front() == '"' && value.find('"', 1) == value.size() - 1;
    if (!quoted && value.find_first_of(blanks) != value.npos) {
        line.refuse(fmt::format(
            "text follows the value of {}; put one key on a line, and a value with blanks in double quotes", key));
    }
    const bool cut = !quoted && line.comment_touches;
    if (quoted) value = value.substr(1, value.size() - 2);
    return {std::string(key), std::string(value), line.origin, cut, line.lost_a_backslash};
}

std::optional<std::string_view> included_name(std::string_view text) {
    constexpr std::string_view word = "include";
    text = trim(text);
    if (text.size() <= word.size() || !equal_ignoring_case(text.substr(0, word.size()), word)) return {};
    if (blanks.find(text[word.size()]) == blanks.npos) return {};
    return trim(text.substr(word.size()));
}

struct Reader {
    fs::path folder;
    Secrecy secrecy;
    std::vector<Assignment> assignments;

    void read(const fs::path& path, const std::string& subject, int depth) {
        check_mode(path, secrecy, subject);
        for (const Line& line : read_lines(path, subject)) {
            if (const auto name = included_name(line.text)) {
                include(line, *name, depth);
            } else if (!trim(line.text).empty()) {
                assignments.push_back(parse_assignment(line));
            }
        }
    }

    void include(const Line& line, std::string_view name, int depth) {
        if (name.find('*') != name.npos) line.refuse("Include takes one file, not a pattern");
        if (depth == include_depth_max) line.refuse("the files include each other");
        const fs::path path = folder / name;
        read(path, fmt::format("{}: the included file {}", line.origin, path.string()), depth + 1);
    }
};

}  // namespace

LineEnd append_line(std::string& text, std::string_view raw) {
    LineEnd end;
    for (std::size_t at = 0; at < raw.size(); ++at) {
        if (raw[at] == '#') {
            end.comment_touches = at > 0 && blanks.find(raw[at - 1]) == blanks.npos;
            break;
        }
        if (raw[at] == '\\') {
            const std::string_view rest = raw.substr(at + 1);
            end.continues = trim(rest).empty() || (rest.front() != '#' && trim(rest).front() == '#');
            if (end.continues) break;
            end.lost_a_backslash |= rest.front() != '#' && rest.front() != '\\';
            ++at;
        }
        text += raw[at];
    }
    return end;
}

std::vector<Assignment> read_assignments(const fs::path& path, Secrecy secrecy) {
    Reader reader{path.parent_path(), secrecy};
    reader.read(path, path.string(), 0);
    return std::move(reader.assignments);
}

}  // namespace tally::common::config
