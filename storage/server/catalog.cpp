#include "storage/server/catalog.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/os/sockets.hpp"
#include "base/text.hpp"

namespace tally::storage {
namespace {

std::vector<CatalogEntry> tables_where(Connection& db, const Sql& condition) {
    std::vector<CatalogEntry> tables;
    for (Rows rows = db.query(Sql("select table_name, table_type = 'VIEW', engine, data_length, index_length, data_free"
                                  " from information_schema.tables where table_schema = database() and ? order by 1",
                                  condition));
         rows.next();) {
        CatalogEntry& table = tables.emplace_back();
        rows.read(table.name, table.is_view, table.engine, table.data_bytes, table.index_bytes, table.free_bytes);
    }
    return tables;
}

}  // namespace

std::vector<CatalogEntry> list_tables(Connection& db) { return tables_where(db, Sql("true")); }

CatalogEntry describe_table(Connection& db, const std::string& name) {
    std::vector<CatalogEntry> found = tables_where(db, Sql("table_name = ?", name));
    if (found.empty()) throw std::runtime_error("there is no table " + name);
    return std::move(found.front());
}

bool has_table(Connection& db, std::string_view name) {
    return db
        .query(Sql("select 1 from information_schema.tables where table_schema = database() and table_name = ?", name))
        .next();
}

void analyze_table(Connection& db, const std::string& table) {
    for (Rows rows = db.query(Sql("analyze no_write_to_binlog table ?", Identifier(table))); rows.next();) {
        if (equal_ignoring_case(rows.view(2), "error"))
            throw std::runtime_error(fmt::format("cannot analyze {}: {}", table, rows.view(3)));
    }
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

std::optional<u64> room_on_server(Connection& db) {
    if (!db.login().host.starts_with("unix:") && db.setting("hostname") != os::host_name()) return std::nullopt;
    std::error_code failure;
    const u64 for_tables = std::filesystem::space(db.setting("datadir").value_or(""), failure).available;
    if (failure) return std::nullopt;
    const u64 for_sorting = std::filesystem::space(db.setting("tmpdir").value_or(""), failure).available;
    return failure ? std::nullopt : std::optional(std::min(for_tables, for_sorting));
}

}  // namespace tally::storage
