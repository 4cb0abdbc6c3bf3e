#include "protocol/tres_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace tally::protocol {
namespace {

std::optional<TresCount> parse_pair(std::string_view pair) {
    TresCount parsed;
    const char* const end = pair.data() + pair.size();
    const auto id = std::from_chars(pair.data(), end, parsed.id);
    if (id.ec != std::errc() || id.ptr == end || *id.ptr != '=') return std::nullopt;
    if (std::string_view(id.ptr, end) == "=-1") return TresCount{parsed.id, infinite64};
    if (std::from_chars(id.ptr + 1, end, parsed.count).ec != std::errc()) return std::nullopt;
    return parsed;
}

}  // namespace

std::vector<TresCount> parse_tres(std::string_view text) {
    std::vector<TresCount> counts;
    counts.reserve(std::ranges::count(text, '='));
    while (!text.empty()) {
        const std::size_t comma = std::min(text.find(','), text.size());
        if (const auto pair = parse_pair(text.substr(0, comma))) counts.push_back(*pair);
        text.remove_prefix(std::min(comma + 1, text.size()));
    }
    return counts;
}

std::string format_tres(const std::vector<TresCount>& counts) {
    std::string text;
    for (const auto& [id, count] : counts) append_tres(text, id, count);
    return text;
}

std::optional<u64> find_tres(std::string_view text, u32 id) {
    const std::vector<TresCount> counts = parse_tres(text);
    const auto found = std::ranges::find(counts, id, &TresCount::id);
    return found == counts.end() ? std::nullopt : std::optional(found->count);
}

void append_tres(std::string& text, u32 id, u64 count) {
    std::array<char, 32> pair{','};  // A comma, 10 digits, a sign and 20 digits.
    char* end = std::to_chars(&pair[1], &pair[11], id).ptr;
    *end++ = '=';
    end = std::to_chars(end, pair.data() + pair.size(), count).ptr;
    text += std::string_view(text.empty() ? &pair[1] : pair.data(), end);
}

}  // namespace tally::protocol
