#include "storage/dump/share.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "storage/schema/definitions.hpp"

namespace tally::storage::dump {
namespace {

constexpr std::string_view table_beginning = "CREATE TABLE ";

/// Other tables keep their indexes, since a counter in a site's own table may need one from the start.
bool is_cluster_table(std::string_view quoted_name) {
    return std::ranges::any_of(schema::cluster_table_definitions(), [&](const schema::Table& table) {
        return quoted_name.ends_with('_' + table.name + '`');
    });
}

std::string addition(std::string_view table, const std::vector<std::string>& parts) {
    return parts.empty() ? "" : "ALTER TABLE " + std::string(table) + " ADD " + join(parts, ", ADD ");
}

}  // namespace

void Share::take(std::string_view part) {
    is_at_views_ |= part.starts_with("-- Final view structure");
    if (is_comment(part)) return;
    const Text changed = without_definer(part);
    const std::string_view statement = changed ? *changed : part;
    if (is_at_views_) {
        remainder_.views.emplace_back(statement);
        return;
    }
    if (statement.starts_with("DROP TABLE IF EXISTS ")) {
        add_indexes();
        is_ours_ = claim_(tables_seen_++);
    }
    if (tables_seen_ == 0) remainder_.settings.emplace_back(statement);
    if (is_ours_) statement.starts_with(table_beginning) ? create_table(statement) : run_(statement);
}

Remainder Share::finish() {
    add_indexes();
    return std::move(remainder_);
}

/// The server builds an index far faster from all rows at once than row by row, so the plain ones wait for the rows.
/// A foreign key may need such an index, and so waits for all tables.
void Share::create_table(std::string_view statement) {
    const std::size_t body = statement.find(" (\n"), options = statement.find("\n)");
    if (body == statement.npos || options == statement.npos || options < body + 3) return run_(statement);
    const std::string_view name = statement.substr(table_beginning.size(), body - table_beginning.size());
    const bool defers_indexes = is_cluster_table(name);
    std::vector<std::string> kept, indexes, foreign_keys;
    for (std::string_view part : split(statement.substr(body + 3, options - body - 3), '\n')) {
        if (part.ends_with(',')) part.remove_suffix(1);
        if (part.starts_with("  KEY ") && defers_indexes) {
            indexes.emplace_back(trim(part));
        } else if (part.starts_with("  CONSTRAINT ") && part.find("` FOREIGN KEY (`") != part.npos) {
            foreign_keys.emplace_back(trim(part));
        } else if (!part.empty()) {
            kept.emplace_back(part);
        }
    }
    run_(fmt::format("{}{} (\n{}{}", table_beginning, name, join(kept, ",\n"), statement.substr(options)));
    indexes_ = addition(name, indexes);
    if (!foreign_keys.empty()) remainder_.foreign_keys.push_back(addition(name, foreign_keys));
}

void Share::add_indexes() {
    if (!indexes_.empty()) run_(std::exchange(indexes_, {}));
}

}  // namespace tally::storage::dump
