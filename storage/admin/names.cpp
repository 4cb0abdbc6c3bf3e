#include "storage/admin/names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tally::storage::admin {

std::string folded(std::string_view name) { return lower_case(name.substr(0, name.find_last_not_of(' ') + 1)); }

bool same_name(std::string_view a, std::string_view b) { return folded(a) == folded(b); }

bool has_name(const Strings& names, std::string_view name) {
    return std::ranges::any_of(names, [&](const std::string& other) { return same_name(other, name); });
}

const std::string& text(const Text& value) {
    static const std::string none;
    return value ? *value : none;
}

Text null_if_empty(std::string value) { return value.empty() ? Text() : Text(std::move(value)); }

std::string padded(std::string_view value, std::size_t width) {
    return std::string(value).append(width - std::min(width, value.size()), ' ');
}

ListEdit parse_edit(const std::string& entry) {
    if (entry.starts_with('+') || entry.starts_with('-')) return {entry[0], entry.substr(1)};
    return {0, entry};
}

Strings edited(Strings list, const Strings& edits) {
    bool replaced = false;
    for (const std::string& entry : edits) {
        const auto [sign, name] = parse_edit(entry);
        if (sign == 0 && !replaced) list.clear();
        replaced |= sign == 0;
        std::erase(list, name);
        if (sign != '-' && !name.empty()) list.push_back(name);
    }
    return list;
}

}  // namespace tally::storage::admin
