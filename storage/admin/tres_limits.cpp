#include "storage/admin/tres_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/text.hpp"
#include "protocol/tres_text.hpp"

namespace tally::storage::admin {

namespace {

using Limits = std::map<u32, u64>;

/// Counts above this have special meanings.
constexpr u64 count_max = 0xffff'ffff'ffff'fff0;

struct Entry {
    u32 id = 0;
    char sign = 0;
    u64 count = 0;
};

std::optional<Entry> parse_entry(std::string_view piece) {
    Entry entry;
    const char* end = piece.data() + piece.size();
    auto [at, failure] = std::from_chars(piece.data(), end, entry.id);
    if (failure != std::errc() || entry.id == 0 || end - at < 2 || *at++ != '=') return std::nullopt;
    if (*at == '+' || *at == '-') entry.sign = *at++;
    const auto count = std::from_chars(at, end, entry.count);
    if (count.ec != std::errc() || count.ptr != end) return std::nullopt;
    return entry;
}

Limits parse(std::string_view stored) {
    Limits limits;
    for (const auto& [id, count] : parse_tres(stored)) limits.emplace(id, count);
    return limits;
}

std::string format(const Limits& limits) {
    std::string text;
    for (const auto& [id, count] : limits) append_tres(text, id, count);
    return text;
}

void apply(Limits& limits, const Entry& entry) {
    if (entry.count == infinite64) {
        limits.erase(entry.id);
        return;
    }
    u64& count = limits[entry.id];
    switch (entry.sign) {
        case '+': count += std::min(entry.count, count_max - std::min(count, count_max)); break;
        case '-': count -= std::min(entry.count, count); break;
        default: count = entry.count;
    }
}

}  // namespace

std::string changed_tres_limits(std::string_view limits, std::string_view change) {
    Limits changed = parse(limits);
    const Strings pieces = list_items(change);
    // Where a change names a TRES twice, the first entry counts.
    std::map<u32, Entry> entries;
    for (const std::string& piece : pieces) {
        const auto entry = parse_entry(piece);
        if (!entry) throw Error(Code::invalid_argument, fmt::format("'{}' is not a TRES id with a count", piece));
        entries.emplace(entry->id, *entry);
    }
    for (const auto& [id, entry] : entries) apply(changed, entry);
    return format(changed);
}

std::string merged_tres_limits(std::string_view own, std::string_view inherited) {
    Limits limits = parse(own);
    limits.merge(parse(inherited));
    return format(limits);
}

bool raises_tres_limit(std::string_view before, std::string_view after) {
    const Limits old = parse(before);
    return std::ranges::any_of(parse(after), [&](const auto& limit) {
        const auto found = old.find(limit.first);
        return found != old.end() && limit.second > found->second;
    });
}

}  // namespace tally::storage::admin
