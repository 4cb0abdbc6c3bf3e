#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/types.hpp"

/// The text that mariadb-dump and mysqldump write. No I/O.
namespace tally::storage::dump {

/// Gives the next part of a dump, or nothing at its end.
using Source = std::function<std::string_view()>;

/// Each line comes with its newline.
void for_each_line(const Source& source, const std::function<void(std::string_view)>& visit);

struct Contents {
    std::map<std::string, u64> rows_by_table;
    std::set<std::string> views;
};

/// Counts what is in the dump itself, so the counts are those of its snapshot, however the tables change meanwhile.
class Census {
public:
    void take(std::string_view line);

    /// Throws unless the dump had its closing line.
    const Contents& result() const;

private:
    void count_rows(std::string_view values);

    Contents contents_;
    u64* rows_ = nullptr;  ///< Set within an INSERT.
    int depth_ = 0;
    bool in_text_ = false;
    bool in_trigger_ = false;
    bool complete_ = false;
};

/// The line of a view or trigger without its definer, whom only a superuser may name. None for any other line.
Text without_definer(std::string_view line);

}  // namespace tally::storage::dump
