#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/types.hpp"

/// The text that mariadb-dump and mysqldump write. No I/O.
namespace tally::storage::dump {

/// Gives the next part of a dump, or nothing at its end.
using Source = std::function<std::string_view()>;

/// A part is a statement without its delimiter, or a line of comment between two statements.
void for_each_part(const Source& source, const std::function<void(std::string_view)>& visit);

inline bool is_comment(std::string_view part) { return part.starts_with("--"); }

/// If the text begins with `lead` and a quoted name, takes both and returns the name.
Text take_name(std::string_view& text, std::string_view lead);

struct Contents {
    std::map<std::string, u64> rows_by_table;
    std::set<std::string> views;
};

/// Counts what is in the dump itself, so the counts are those of its snapshot, however the tables change meanwhile.
class Census {
public:
    void take(std::string_view part);

    /// Throws unless the dump had its closing line.
    const Contents& result() const;

private:
    Contents contents_;
    bool complete_ = false;
};

/// A view or trigger without its definer, whom only a superuser may name. None for any other statement.
Text without_definer(std::string_view statement);

}  // namespace tally::storage::dump
