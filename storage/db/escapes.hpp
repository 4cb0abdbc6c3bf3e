#pragma once

#include <array>
#include <string_view>

namespace tally::storage {

/// What a backslash and this letter stand for in a quoted text of SQL.
constexpr char meaning_of_escape(char letter) {
    constexpr std::string_view letters = "0bnrtZ";
    constexpr std::array<char, 6> meanings{'\0', '\b', '\n', '\r', '\t', '\x1a'};
    const std::size_t at = letters.find(letter);
    return at == letters.npos ? letter : meanings[at];
}

}  // namespace tally::storage
