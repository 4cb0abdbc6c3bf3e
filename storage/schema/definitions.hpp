#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/column_name.hpp"
#include "storage/db/connection.hpp"

/// Stock's tables in each release, as sql/global_tables.sql and sql/cluster_tables.sql give them.
namespace tally::storage::schema {

/// A column or an index.
struct ColumnOrIndex {
    std::string name;  ///< `PRIMARY` for the primary key.
    Literal text;      ///< What follows a column's name; all of an index.
    Schema first = schemas.front();
    Schema last = newest_schema;

    bool in(Schema schema) const { return first <= schema && schema <= last; }
};

struct Table {
    std::string name;
    std::vector<ColumnOrIndex> columns;
    std::vector<ColumnOrIndex> indexes;
    Literal options = "";
    bool of_cluster = false;
};

const std::vector<Table>& global_tables();
std::vector<Table> cluster_tables(const ClusterName& cluster);

Sql creation(const Table& table, Schema schema);

/// Notes in table_defs_table that the tables are as `schema` defines them, so that stock does not alter them.
void record_definitions(Connection& db, const std::vector<Table>& tables, Schema schema);

/// Whether that has been noted, by stock or by us.
bool is_recorded(Connection& db, const Table& table, Schema schema);

}  // namespace tally::storage::schema
