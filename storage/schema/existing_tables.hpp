#pragma once

#include <map>
#include <set>

#include "storage/schema/definitions.hpp"

namespace tally::storage::schema {

/// A table as the database has it.
struct ExistingTable {
    std::set<std::string> columns;
    std::set<std::string> indexes;
    std::set<std::string> narrow_columns;  ///< Those of text that cannot hold all of UTF-8.
    std::string collation;
    u64 bytes = 0;

    bool is_utf8() const { return collation.starts_with("utf8mb4") && narrow_columns.empty(); }
};

/// The tables of a database at one moment. It only reads.
class ExistingTables {
public:
    explicit ExistingTables(Connection& db);

    /// Null if there is no such table.
    const ExistingTable* find(const std::string& name) const;

    /// Those of stock's tables that exist. Removed clusters count, since adding one again brings its tables back.
    const std::vector<Table>& tables() const { return tables_; }

    /// The newest schema whose columns are the table's. Throws SchemaError if there is none.
    Schema schema_of(const Table& table) const;

    /// The oldest schema among the tables, which is the one for new tables. Throws SchemaError.
    Schema schema() const;

private:
    std::map<std::string, ExistingTable> found_;
    std::vector<Table> tables_;
};

}  // namespace tally::storage::schema
