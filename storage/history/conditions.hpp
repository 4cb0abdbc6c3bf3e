#pragma once

#include "storage/db/sql.hpp"

/// Conditions that jobs, events and reservations have in common.
namespace tally::storage {

/// The count of one TRES in a column such as "1=8,1001=2", by its whole id; 0 if it is absent.
inline Sql tres_count(Literal column, u32 id) {
    return Sql("cast(substring_index(concat(',', ?), concat(',', ?, '='), -1) as unsigned)", column, id);
}

/// As Slurm reads a pair of bounds: no least is no condition, and no most means exactly the least.
inline void require_range(Filter& filter, const Sql& value, u32 least, u32 most) {
    if (least) filter.require("? between ? and ?", value, least, most ? most : least);
}

/// The row's period touches the window. An end of 0 is open.
inline Sql overlapping(Time start, Time end) {
    return Sql("time_start < ? and (time_end >= ? or time_end = 0)", end, start);
}

/// As with slurmdbd, % in `part` is a wildcard: sites look for reasons such as NHC%failed. _ matches only itself.
inline Sql containing(Literal column, const std::string& part) {
    std::string pattern = "%";
    for (const char byte : part) {
        if (byte == '_' || byte == '!') pattern += '!';
        pattern += byte;
    }
    return Sql("convert(? using utf8mb4) like ? escape '!'", column, pattern + '%');
}

}  // namespace tally::storage
