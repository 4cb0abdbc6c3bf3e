#include "storage/schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "storage/log.hpp"

namespace tally::storage {
namespace {

constexpr Literal global_tables =
#include "sql/global_tables.sql.inc"
    ;
constexpr Literal cluster_tables =
#include "sql/cluster_tables.sql.inc"
    ;
constexpr Literal cluster_views =
#include "sql/cluster_views.sql.inc"
    ;
constexpr Literal own_tables =
#include "sql/own_tables.sql.inc"
    ;
constexpr Literal built_in_rows =
#include "sql/built_in_rows.sql.inc"
    ;

/// Runs a file of sql/, in which a semicolon at the end of a line ends a statement.
void run_script(Connection& db, Literal script, const ClusterName* cluster = nullptr) {
    Sql statement;
    for (std::size_t at = 0; at < script.text().size();) {
        const std::string_view rest = script.text().substr(at);
        const std::size_t line_end = std::min(rest.find('\n'), rest.size() - 1) + 1;
        const std::size_t name = rest.substr(0, line_end).find('{');
        if (rest.starts_with("--")) {
            at += line_end;
        } else if (name != std::string_view::npos) {
            const std::size_t name_end = rest.find('}');
            statement.append(script.part(at, name))
                .append("?", cluster->object(rest.substr(name + 1, name_end - name - 1)));
            at += name_end + 1;
        } else {
            statement.append(script.part(at, line_end));
            at += line_end;
            if (statement.text().ends_with(";\n")) db.execute(std::exchange(statement, {}));
        }
    }
}

bool has_table(Connection& db, std::string_view name) {
    return db
        .query(Sql("select 1 from information_schema.tables where table_schema = database() and table_name = ?", name))
        .next();
}

/// Slurm 24.11 to 26.05 all store version 16, so the columns tell them apart.
void check_cluster_columns(Connection& db, const ClusterName& cluster) {
    const auto columns = db.column<std::string>(
        Sql("select column_name from information_schema.columns where table_schema = database() and table_name = ?",
            cluster.str() + "_job_table"));
    if (columns.empty() || std::ranges::count(columns, "sluid") > 0) return;
    throw SchemaError(
        fmt::format("the tables of cluster {} were made by a Slurm older than 26.05; start slurmdbd 26.05 on them once "
                    "to convert them",
                    cluster.str()));
}

u32 ensure_qos(Connection& db, const std::string& name, std::string_view description) {
    const Outcome outcome =
        db.execute(Sql("insert into qos_table (creation_time, mod_time, name, description)"
                       " values (unix_timestamp(), unix_timestamp(), ?, ?)"
                       " on duplicate key update id = last_insert_id(id), deleted = 0",
                       name, description));
    if (outcome.insert_id != 0) return static_cast<u32>(outcome.insert_id);
    return db.value<u32>(Sql("select id from qos_table where name = ?", name)).value_or(0);
}

}  // namespace

void create_database(const Login& login) {
    const Identifier name(login.database);
    try {
        const Connection existing(login);
    } catch (const DbError& error) {
        if (error.number() != error_unknown_database) throw;
        Login server = login;
        server.database.clear();
        Connection(server).execute(Sql("create database if not exists ? character set utf8mb4", name));
        log::info("created the database {}", login.database);
    }
}

std::optional<int> stored_schema_version(Connection& db) {
    if (!has_table(db, "convert_version_table"))
        return has_table(db, "cluster_table") ? std::optional(0) : std::nullopt;
    return db.value<int>(Sql("select max(version) from convert_version_table"));
}

bool holds_history(Connection& db) {
    if (!has_table(db, "cluster_table") || !has_table(db, "txn_table")) return false;
    return db.value<bool>(Sql("select exists (select 1 from cluster_table) or exists (select 1 from txn_table)")) ==
           true;
}

void check_schema(Connection& db) {
    const int version = stored_schema_version(db).value_or(schema_version);
    if (version != schema_version) {
        throw SchemaError(fmt::format(
            "the database has schema version {}, and tallydbd serves version {}; {}", version, schema_version,
            version < schema_version ? "convert it with Slurm's own slurmdbd first, at most three releases at a time"
                                     : "it was made by a newer Slurm, and needs a newer tallydbd"));
    }
    if (!has_table(db, "cluster_table")) return;
    for (const ClusterName& cluster : live_clusters(db)) check_cluster_columns(db, cluster);
}

std::vector<u32> prepare_schema(Connection& db, const std::vector<std::string>& default_qos) {
    check_schema(db);
    run_script(db, global_tables);
    run_script(db, own_tables);
    run_script(db, built_in_rows);
    for (const ClusterName& cluster : live_clusters(db)) create_cluster_tables(db, cluster);

    if (default_qos.empty()) return {ensure_qos(db, "normal", "Normal QOS default")};
    std::vector<u32> ids;
    for (const std::string& name : default_qos) ids.push_back(ensure_qos(db, name, "Added as default"));
    return ids;
}

void create_cluster_tables(Connection& db, const ClusterName& cluster) {
    db.query(Sql("select 1 from cluster_table limit 0"));  // Fails if the database has been emptied under us.
    run_script(db, cluster_tables, &cluster);
    try {
        run_script(db, cluster_views, &cluster);
    } catch (const DbError& error) {
        // Stock needs no right to create views, so a site may not have granted it.
        if (error.fault() != Fault::denied) throw;
        log::warning("cluster {} gets no job_tres view: {}", cluster.str(), error.what());
    }
}

void drop_cluster_tables(Connection& db, const ClusterName& cluster) {
    Sql tables;
    const std::string_view script = cluster_tables.text();
    constexpr std::string_view mark = "if not exists {";
    for (auto at = script.find(mark); at != std::string_view::npos; at = script.find(mark, at)) {
        at += mark.size();
        tables.join(", ", "?", cluster.object(script.substr(at, script.find('}', at) - at)));
    }
    db.execute(Sql("drop table if exists ?", tables));
    db.execute(Sql("drop view if exists ?", cluster.object("job_tres")));
}

std::vector<ClusterName> live_clusters(Connection& db) {
    std::vector<ClusterName> clusters;
    for (std::string& name :
         db.column<std::string>(Sql("select name from cluster_table where deleted = 0 order by name"))) {
        try {
            clusters.emplace_back(std::move(name));
        } catch (const protocol::Error& error) {
            log::verbose("ignoring a row of cluster_table: {}", error.what());
        }
    }
    return clusters;
}

}  // namespace tally::storage
