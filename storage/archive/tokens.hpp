#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tally::storage::archive {

/// A piece of an SQL archive.
struct Token {
    enum class Kind { word, quoted_name, string, number, symbol };

    Kind kind;
    std::string text;  ///< Without quotes and escapes.
    int line;

    /// Whether this is the keyword or symbol, which is given in lower case.
    bool is(std::string_view wanted) const;

    /// Throws, naming the line. A message must not quote the file, which could be any that the daemon can read.
    [[noreturn]] void refuse(std::string_view cause) const;
};

/// Takes the next statement off `text`, with its closing semicolon. It is empty at the end. `line` counts on.
std::vector<Token> take_statement(std::string_view& text, int& line);

}  // namespace tally::storage::archive
