#include "common/config/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace tally::common::config {
namespace {

bool same_letter(unsigned char left, unsigned char right) { return std::tolower(left) == std::tolower(right); }

bool means_unlimited(std::string_view text) { return same_word(text, "INFINITE") || same_word(text, "UNLIMITED"); }

/// Nothing unless all of `text` is digits. A number beyond 64 bits saturates, so that range checks catch it.
std::optional<u64> digits(std::string_view text, int base = 10) {
    u64 number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
    if (error == std::errc::invalid_argument || end != text.data() + text.size()) return {};
    return error == std::errc() ? number : infinite64;
}

}  // namespace

bool same_word(std::string_view left, std::string_view right) { return std::ranges::equal(left, right, same_letter); }

bool mentions(std::string_view text, std::string_view part) {
    return !std::ranges::search(text, part, same_letter).empty();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t at = 0; at <= text.size(); at += parts.back().size() + 1) {
        parts.push_back(text.substr(at, text.find(separator, at) - at));
    }
    return parts;
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& words) {
    const auto found = std::ranges::find_if(words, [&](std::string_view word) { return same_word(word, text); });
    if (found == words.end()) throw BadValue(fmt::format("\"{}\" is not one of {}", text, fmt::join(words, ", ")));
    return found - words.begin();
}

bool parse_boolean(std::string_view text) {
    return parse_choice(text, {"yes", "no", "true", "false", "up", "down", "1", "0"}) % 2 == 0;
}

u64 parse_number(std::string_view text, u64 most) {
    if (means_unlimited(text)) return most;
    std::string_view rest = text;
    const u64 scale = rest.ends_with('k') || rest.ends_with('K') ? 1024 : 1;
    if (scale > 1) rest.remove_suffix(1);
    const bool hexadecimal = same_word(rest.substr(0, 2), "0x");
    const auto number = hexadecimal ? digits(rest.substr(2), 16) : digits(rest, rest.starts_with('0') ? 8 : 10);
    if (!number || *number > most / scale) {
        throw BadValue(fmt::format("\"{}\" is not a whole number from 0 to {}", text, most));
    }
    return *number * scale;
}

u32 parse_duration(std::string_view text) {
    if (means_unlimited(text) || text == "-1") return infinite;
    const std::size_t dash = text.find('-');
    const bool has_days = dash != text.npos;
    std::vector<std::string_view> fields = split(has_days ? text.substr(dash + 1) : text, ':');
    std::size_t unit = has_days ? 0 : fields.size() == 3 ? 1 : 2;
    if (has_days) fields.insert(fields.begin(), text.substr(0, dash));

    constexpr std::array<u64, 4> unit_seconds{86'400, 3'600, 60, 1};
    constexpr u64 most = std::numeric_limits<i32>::max();
    u64 seconds = 0;
    for (const std::string_view field : fields) {
        const auto number = digits(field);
        if (!number || unit == unit_seconds.size()) {
            throw BadValue(fmt::format("\"{}\" is not a time such as 90 (minutes), 12:00:00 or 30-0 (days)", text));
        }
        seconds += std::min(*number, most + 1) * unit_seconds[unit++];
    }
    if (seconds > most) throw BadValue(fmt::format("\"{}\" is more than {} seconds", text, most));
    return static_cast<u32>(seconds);
}

rollup::Retention parse_retention(std::string_view text) {
    using Unit = rollup::Retention::Unit;
    const std::string_view number = text.substr(0, text.find_first_not_of("0123456789"));
    const std::string_view unit = text.substr(number.size());
    const auto count = digits(number);
    if (!count || *count > infinite16) {
        throw BadValue(fmt::format("\"{}\" does not begin with a number from 0 to {}", text, infinite16));
    }
    constexpr std::array<std::pair<std::string_view, Unit>, 3> units{
        {{"months", Unit::months}, {"days", Unit::days}, {"hours", Unit::hours}}};
    for (const auto& [name, meaning] : units) {
        if (same_word(name.substr(0, unit.size()), unit)) return {meaning, static_cast<u16>(*count)};
    }
    throw BadValue(fmt::format("\"{}\" is not a unit; use hours, days or months", unit));
}

}  // namespace tally::common::config
