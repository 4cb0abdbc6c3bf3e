#include "storage/archive/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "protocol/error.hpp"
#include "storage/db/escapes.hpp"

namespace tally::storage::archive {
namespace {

using enum Token::Kind;

/// Returns the length of the quoted text at the front of `text`.
std::size_t read_quoted(std::string_view text, Token& token) {
    const char quote = text.front();
    token.kind = quote == '\'' ? string : quoted_name;
    for (std::size_t at = 1; at < text.size(); ++at) {
        const bool has_next = at + 1 < text.size();
        if (text[at] == quote && !(has_next && text[at + 1] == quote)) return at + 1;
        if (text[at] == '\\' && token.kind == string && has_next) {
            token.text += meaning_of_escape(text[++at]);
        } else {
            at += text[at] == quote;
            token.text += text[at];
        }
    }
    token.refuse("a quote is never closed");
}

/// The length of the blank or comment at the front of `text`.
std::size_t skippable(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) return 3;
    if (text.starts_with("-- ") || text.starts_with("--\n") || text.starts_with('#')) {
        return std::min(text.find('\n'), text.size());
    }
    if (text.starts_with("/*")) return std::min(text.find("*/"), text.size() - 2) + 2;
    return std::isspace(static_cast<unsigned char>(text.front())) ? 1 : 0;
}

std::size_t read_token(std::string_view text, Token& token) {
    if (std::string_view("'\"`").find(text.front()) != text.npos) return read_quoted(text, token);
    const bool digit = std::isdigit(static_cast<unsigned char>(text.front()));
    const auto continues = [&](unsigned char letter) {
        return std::isalnum(letter) || letter == '_' || (digit && letter == '.');
    };
    std::size_t length = std::ranges::find_if_not(text, continues) - text.begin();
    token.kind = length == 0 ? symbol : text.find_first_not_of("0123456789.") >= length ? number : word;
    if (length == 0) {
        constexpr std::array<std::string_view, 6> pairs{"<=", ">=", "<>", "!=", "&&", "||"};
        length = std::ranges::count(pairs, text.substr(0, 2)) > 0 ? 2 : 1;
    }
    token.text = text.substr(0, length);
    const std::size_t exponent = token.text.find_first_not_of("0123456789.");
    if (digit && exponent != token.text.npos && exponent + 1 < length && std::tolower(token.text[exponent]) == 'e' &&
        token.text.find_first_not_of("0123456789", exponent + 1) == token.text.npos)
        token.kind = number;
    return length;
}

}  // namespace

bool Token::is(std::string_view wanted) const {
    return (kind == word || kind == symbol) && equal_ignoring_case(text, wanted);
}

void Token::refuse(std::string_view cause) const {
    throw protocol::Error(protocol::Code::error, fmt::format("line {}: {}", line, cause));
}

std::vector<Token> take_statement(std::string_view& text, int& line) {
    std::vector<Token> tokens;
    while (!text.empty() && (tokens.empty() || !tokens.back().is(";"))) {
        std::size_t length = skippable(text);
        if (length == 0) length = read_token(text, tokens.emplace_back(Token{symbol, {}, line}));
        line += static_cast<int>(std::ranges::count(text.substr(0, length), '\n'));
        text.remove_prefix(length);
    }
    return tokens;
}

}  // namespace tally::storage::archive
