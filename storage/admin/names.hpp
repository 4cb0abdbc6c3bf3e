#pragma once

#include <string_view>

#include "base/text.hpp"
#include "protocol/error.hpp"

namespace tally::storage::admin {

// This folder is about the protocol's records, and names them on most lines.
using namespace protocol;

using Strings = std::vector<std::string>;

/// The form in which names are compared in memory. Like the database, it ignores case and final blanks.
std::string folded(std::string_view name);
bool same_name(std::string_view a, std::string_view b);
bool has_name(const Strings& names, std::string_view name);

/// The text, or "" for a null one.
const std::string& text(const Text& value);
Text null_if_empty(std::string value);
inline List<std::string> null_if_empty(const List<std::string>& names) { return filled(names) ? names : std::nullopt; }

/// With blanks after it up to `width` bytes. Slurm counts bytes in its columns, where fmt would count characters.
std::string padded(std::string_view value, std::size_t width);

/// One member of a list that a client sent: `+name`, `-name`, or a plain name, whose sign is 0.
struct ListEdit {
    char sign = 0;
    std::string name;
};
ListEdit parse_edit(const std::string& entry);

/// Applies `+name` and `-name` to a list. Plain names, even an empty one, replace it.
Strings edited(Strings list, const Strings& edits);

}  // namespace tally::storage::admin
