#pragma once

#include <array>

#include "storage/db/sql.hpp"

namespace tally::storage {

/// The shapes that stock's tables have had, each named after the first release with it. 25.11 kept that of 25.05.
enum class Schema : u8 { v24_11, v25_05, v26_05 };
inline constexpr std::array schemas{Schema::v24_11, Schema::v25_05, Schema::v26_05};
inline constexpr Schema newest_schema = schemas.back();

/// An entry of a column list: `"state"`, or `{"sluid", Schema::v26_05}` for a column that older schemas lack.
struct ColumnName {
    consteval ColumnName(const char* name, Schema first = schemas.front()) : text(name), since(first) {}
    constexpr ColumnName(Literal name) : text(name) {}

    /// What to select for it.
    constexpr Literal in(Schema schema) const { return schema >= since ? text : Literal("null"); }

    /// Adds it to a select list for each schema.
    void join_to(std::array<Sql, schemas.size()>& lists) const {
        for (std::size_t at = 0; at < lists.size(); ++at) lists[at].join(", ", in(schemas[at]));
    }

    Literal text;
    Schema since = schemas.front();
};

}  // namespace tally::storage
