#include "storage/schema/existing_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/schema/schema.hpp"
#include "storage/schema/shape.hpp"

namespace tally::storage::schema {
namespace {

constexpr Literal slurm_tables = "table_schema = database() and table_name like '%\\_table'";

std::set<std::string> columns_in(const Table& table, protocol::Version shape) {
    std::set<std::string> names;
    for (const ColumnOrIndex& column : table.columns) {
        if (table.in(shape) && column.in(shape)) names.insert(column.name);
    }
    return names;
}

std::string misfit(const Table& table, const ExistingTable& found, const std::vector<protocol::Version>& shapes) {
    for (const std::string& name : found.columns) {
        if (std::ranges::count(table.columns, name, &ColumnOrIndex::name) > 0) continue;
        return fmt::format(
            "{} has a column {}, which Slurm {} do not define; if a newer Slurm made it, this needs a "
            "newer tallydbd, and otherwise drop the column",
            table.name, name, protocol::describe_releases());
    }
    std::string lacking;
    for (const std::string& name : columns_in(table, shapes.back())) {
        if (!found.columns.contains(name)) lacking += (lacking.empty() ? " (it lacks " : ", ") + name;
    }
    std::vector<std::string> names;
    std::ranges::transform(shapes, std::back_inserter(names), shape_name);
    return fmt::format(
        "the columns of {} are not those of Slurm {}, which the schema version stands for{}; start the newest slurmdbd "
        "that has used the database on it once more, to convert it",
        table.name, join(names, " or "), lacking.empty() ? "" : lacking + ')');
}

}  // namespace

ExistingTables::ExistingTables(Connection& db) : version_(stored_schema_version(db).value_or(schema_version)) {
    for (Rows rows = db.query(Sql("select table_name, table_collation, data_length + index_length"
                                  " from information_schema.tables where ? and table_type = 'BASE TABLE'",
                                  slurm_tables));
         rows.next();) {
        found_[rows.get<std::string>(0)] = {.collation = rows.get<std::string>(1), .bytes = rows.get<u64>(2)};
    }
    const auto each = [&](const Sql& statement, const auto& note) {
        for (Rows rows = db.query(statement); rows.next();) {
            const auto table = found_.find(rows.get<std::string>(0));
            if (table != found_.end()) note(table->second, rows.get<std::string>(1), rows);
        }
    };
    each(Sql("select table_name, column_name, character_set_name != 'utf8mb4', column_default is null"
             " from information_schema.columns where ?",
             slurm_tables),
         [](ExistingTable& table, const std::string& name, const Rows& rows) {
             table.columns.insert(name);
             if (rows.get<bool>(2)) table.narrow_columns.insert(name);
             if (rows.get<bool>(3)) table.columns_without_default.insert(name);
         });
    each(Sql("select table_name, index_name from information_schema.statistics where ?", slurm_tables),
         [](ExistingTable& table, const std::string& name, const Rows&) { table.indexes.insert(name); });
    std::erase_if(found_, [](const auto& table) { return table.second.columns.empty(); });  // Dropped meanwhile.

    const auto keep_existing = [&](const std::vector<Table>& defined) {
        std::ranges::copy_if(defined, std::back_inserter(tables_),
                             [&](const Table& table) { return find(table.name); });
    };
    keep_existing(global_tables());
    if (!find("cluster_table")) return;
    for (const ClusterName& cluster : all_clusters(db)) keep_existing(cluster_tables(cluster));
}

const ExistingTable* ExistingTables::find(const std::string& name) const {
    const auto found = found_.find(name);
    return found == found_.end() ? nullptr : &found->second;
}

protocol::Version ExistingTables::shape_of(const Table& table, const std::vector<protocol::Version>& shapes) const {
    const ExistingTable& found = found_.at(table.name);
    const auto fit = std::find_if(shapes.rbegin(), shapes.rend(),
                                  [&](protocol::Version shape) { return columns_in(table, shape) == found.columns; });
    if (fit == shapes.rend()) throw SchemaError(misfit(table, found, shapes));
    return *fit;
}

bool ExistingTables::has_index_from(protocol::Version release) const {
    return std::ranges::any_of(tables_, [&](const Table& table) {
        return std::ranges::any_of(table.indexes, [&](const ColumnOrIndex& index) {
            return index.since == release && found_.at(table.name).indexes.contains(index.name);
        });
    });
}

protocol::Version ExistingTables::shape() const {
    const std::vector<protocol::Version> shapes = shapes_with_version(version_);
    protocol::Version oldest = shapes.back();
    for (const Table& table : tables_) oldest = std::min(oldest, shape_of(table, shapes));
    if (oldest < first_upgradable_shape) {
        // Only our own upgrade may be left half done.
        for (const Table& table : tables_) shape_of(table, {oldest});
        return oldest;
    }
    // Until there is a cluster, only an index of a shared table tells 24.11 from its successors.
    if (std::ranges::none_of(tables_, &Table::of_cluster) && find("txn_table") && !has_index_from(protocol::v25_05))
        return protocol::v24_11;
    return oldest;
}

protocol::Version ExistingTables::with_indexes(protocol::Version shape) const {
    for (const protocol::Release& release : protocol::releases) {
        if (release.preview && release.shape == shape && has_index_from(release.version)) return release.version;
    }
    return shape;
}

void create_missing(Connection& db, const ExistingTables& existing, std::vector<Table> tables) {
    std::erase_if(tables, [&](const Table& table) { return existing.find(table.name); });
    if (tables.empty()) return;
    const protocol::Version shape = existing.with_indexes(existing.shape());
    std::erase_if(tables, [&](const Table& table) { return !table.in(shape); });
    if (tables.empty()) return;
    // A connection would use the default that the database had when it was opened.
    const Identifier collation(
        db.value<std::string>(
              Sql("select default_collation_name from information_schema.schemata where schema_name = database()"))
            .value_or(""));
    for (const Table& table : tables) db.execute(creation(table, shape).append(" collate ?", collation));
    record_definitions(db, tables, shape);
}

}  // namespace tally::storage::schema
