#include "protocol/hostlist.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "protocol/error.hpp"

namespace tally::protocol {
namespace {

constexpr std::size_t host_name_bytes_max = 255;

[[noreturn]] void refuse(std::string_view list, std::string_view why) {
    throw Error(Code::invalid_argument, fmt::format("the host list '{}' {}", list.substr(0, 100), why));
}

/// Takes the text before the first of `separators` that stands outside brackets, and that separator.
std::string_view take_item(std::string_view& rest, std::string_view separators) {
    std::size_t end = 0;
    for (bool inside = false; end < rest.size(); ++end) {
        if (rest[end] == '[' || rest[end] == ']') inside = rest[end] == '[';
        if (!inside && separators.find(rest[end]) != std::string_view::npos) break;
    }
    const std::string_view item = rest.substr(0, end);
    rest.remove_prefix(std::min(end + 1, rest.size()));
    return item;
}

std::optional<IndexRange> parse_range(std::string_view text) {
    IndexRange range;
    const char* const end = text.data() + text.size();
    auto parsed = std::from_chars(text.data(), end, range.first);
    range.last = range.first;
    if (parsed.ec == std::errc() && parsed.ptr != end && *parsed.ptr == '-') {
        parsed = std::from_chars(parsed.ptr + 1, end, range.last);
    }
    if (parsed.ec != std::errc() || parsed.ptr != end || range.last < range.first) return std::nullopt;
    return range;
}

/// Adds every name that is `prefix` followed by an expansion of `pattern`.
void expand(std::string_view list, std::string prefix, std::string_view pattern, std::vector<std::string>& names) {
    const std::size_t open = pattern.find('[');
    prefix += pattern.substr(0, open);
    if (prefix.size() > host_name_bytes_max) refuse(list, "has a name that is too long");
    if (prefix.find(']') != std::string::npos) refuse(list, "has unmatched brackets");
    if (open == std::string_view::npos) {
        if (names.size() == hosts_max) refuse(list, fmt::format("names more than {} hosts", hosts_max));
        return names.push_back(std::move(prefix));
    }
    const std::size_t close = pattern.find(']', open);
    if (close == std::string_view::npos) refuse(list, "has unmatched brackets");
    std::string_view ranges = pattern.substr(open + 1, close - open - 1);
    do {
        const std::string_view text = take_item(ranges, ",");
        const auto range = parse_range(text);
        if (!range) refuse(list, "has a range that is not FIRST-LAST");
        const std::size_t width = std::min({text.find('-'), text.size(), host_name_bytes_max + 1});
        for (u64 number = range->first;; ++number) {
            expand(list, fmt::format("{}{:0{}}", prefix, number, width), pattern.substr(close + 1), names);
            if (number == range->last) break;
        }
    } while (!ranges.empty());
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) {
    std::vector<std::string> names;
    for (std::string_view rest = list; !rest.empty();) {
        const std::string_view item = take_item(rest, ", \t\n");
        if (!item.empty()) expand(list, "", item, names);
    }
    return names;
}

std::vector<IndexRange> parse_node_index(std::string_view text) {
    std::vector<IndexRange> ranges;
    while (!text.empty()) {
        if (const auto range = parse_range(take_item(text, ","))) ranges.push_back(*range);
    }
    return ranges;
}

}  // namespace tally::protocol
