#include "storage/server/catalog.hpp"

#include <fmt/core.h>

namespace tally::storage {

std::vector<CatalogEntry> list_tables(Connection& db) {
    std::vector<CatalogEntry> tables;
    for (Rows rows = db.query(Sql("select table_name, table_type = 'VIEW', engine, data_length + index_length"
                                  " from information_schema.tables where table_schema = database() order by 1"));
         rows.next();) {
        CatalogEntry& table = tables.emplace_back();
        rows.read(table.name, table.is_view, table.engine, table.bytes);
    }
    return tables;
}

bool has_table(Connection& db, std::string_view name) {
    return db
        .query(Sql("select 1 from information_schema.tables where table_schema = database() and table_name = ?", name))
        .next();
}

u64 count_rows(Connection& db, const std::string& table) {
    return db.value<u64>(Sql("select count(*) from ?", Identifier(table))).value_or(0);
}

u64 count_other_sessions(Connection& db) {
    const Sql others(
        "select count(*) from information_schema.processlist where db = database() and id != connection_id()");
    return db.value<u64>(others).value_or(0);
}

std::string default_collation(Connection& db) {
    return db.value<std::string>(Sql("select @@collation_database")).value_or("");
}

ServerFacts describe_server(Connection& db) {
    ServerFacts facts;
    Rows rows = db.query(Sql("select version(), current_user(), @@global.innodb_buffer_pool_size"));
    if (rows.next()) rows.read(facts.version, facts.account, facts.buffer_pool_bytes);
    const std::size_t at = facts.account.rfind('@');
    facts.account = fmt::format("'{}'@'{}'", facts.account.substr(0, at), facts.account.substr(at + 1));
    return facts;
}

}  // namespace tally::storage
