#include "storage/schema/schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "protocol/wire.hpp"
#include "storage/schema/existing_tables.hpp"
#include "storage/schema/own_tables.hpp"
#include "storage/schema/script.hpp"
#include "storage/server/catalog.hpp"

namespace tally::storage {
namespace {

constexpr Literal cluster_views =
#include "sql/cluster_views.sql.inc"
    ;
constexpr Literal built_in_rows =
#include "sql/built_in_rows.sql.inc"
    ;

void check_version(Connection& db) {
    const int version = stored_schema_version(db).value_or(schema_version);
    if (version == schema_version) return;
    const std::string_view maker = version > schema_version ? "a newer Slurm"
                                   : version >= 14          ? "Slurm 23.11 or 24.05"
                                   : version == 13          ? "Slurm 23.02"
                                                            : "Slurm 22.05 or older";
    const std::string_view way = version > schema_version ? "it needs a newer tallydbd"
                                 : version >= 13          ? "start slurmdbd 24.11 on it once, to convert it"
                                                 : "convert it with slurmdbd 23.11 (from before 22.05, two releases "
                                                   "at a time), and then with 24.11";
    throw SchemaError(fmt::format(
        "the database has schema version {}, made by {}, and tallydbd serves version {}, of Slurm 24.11 to 26.05; {}",
        version, maker, schema_version, way));
}

void create_missing(Connection& db, const schema::ExistingTables& existing, std::vector<schema::Table> tables) {
    std::erase_if(tables, [&](const schema::Table& table) { return existing.find(table.name); });
    if (tables.empty()) return;
    const Schema shape = existing.schema();
    // A connection would use the default that the database had when it was opened.
    const Identifier collation(
        db.value<std::string>(
              Sql("select default_collation_name from information_schema.schemata where schema_name = database()"))
            .value_or(""));
    for (const schema::Table& table : tables)
        db.execute(schema::creation(table, shape).append(" collate ?", collation));
    schema::record_definitions(db, tables, shape);
}

void complete_cluster(Connection& db, const schema::ExistingTables& existing, const ClusterName& cluster) {
    create_missing(db, existing, schema::cluster_tables(cluster));
    try {
        schema::run_script(db, cluster_views, &cluster);
    } catch (const DbError& error) {
        // Stock needs no right to create views, so a site may not have granted it.
        if (error.fault() != Fault::denied) throw;
        log::warning("cluster {} gets no job_tres view: {}", cluster.str(), error.what());
    }
}

/// slurmdbd 24.11 takes a cluster that has never registered for one of 23.02, and finds its subtrees by lft and rgt.
/// We do not keep those, so on its return it would remove unrelated associations along with the one named.
void give_clusters_a_version(Connection& db) {
    db.execute(Sql("update cluster_table set rpc_version = ? where rpc_version = 0", protocol::v24_11));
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

std::string_view name_of(Schema schema) {
    constexpr std::array<std::string_view, schemas.size()> names{"24.11", "25.05/25.11", "26.05"};
    return names.at(static_cast<std::size_t>(schema));
}

std::vector<std::string> fields_dropped(Schema schema) {
    std::vector<std::string> fields;
    for (const schema::Table& table : schema::cluster_tables(ClusterName("any"))) {
        const std::size_t kind = table.name.find('_') + 1;
        for (const schema::ColumnOrIndex& column : table.columns) {
            if (column.first > schema) fields.push_back(table.name.substr(kind) + '.' + column.name);
        }
    }
    return fields;
}

Schema schema_of(Connection& db, const ClusterName& cluster) {
    // An upgrade changes one table at a time, so each is asked for a column that it gained.
    const Identifier jobs = cluster.table("job");
    if (!db.has_column(cluster.table("step"), "cwd") || !db.has_column(cluster.table("resv"), "time_force"))
        return Schema::v24_11;
    if (db.has_column(jobs, "sluid")) return Schema::v26_05;
    return db.has_column(jobs, "resv_req") ? Schema::v25_05 : Schema::v24_11;
}

Schema check_schema(Connection& db) {
    check_version(db);
    return schema::ExistingTables(db).schema();
}

std::vector<u32> prepare_schema(Connection& db, const std::vector<std::string>& default_qos) {
    check_version(db);
    const schema::ExistingTables existing(db);
    const Schema found = existing.schema();
    if (found != newest_schema) {
        log::info(
            "the database has the schema of Slurm {}, and keeps it. What newer controllers send for {} is not stored "
            "until you run tallyctl schema upgrade",
            name_of(found), join(fields_dropped(found), ", "));
    }
    create_missing(db, existing, schema::global_tables());
    schema::prepare_own_tables(db);
    schema::run_script(db, built_in_rows);
    if (found == Schema::v24_11) give_clusters_a_version(db);
    for (const ClusterName& cluster : live_clusters(db)) complete_cluster(db, existing, cluster);

    if (default_qos.empty()) return {ensure_qos(db, "normal", "Normal QOS default")};
    std::vector<u32> ids;
    for (const std::string& name : default_qos) ids.push_back(ensure_qos(db, name, "Added as default"));
    return ids;
}

void create_cluster_tables(Connection& db, const ClusterName& cluster) {
    db.query(Sql("select 1 from cluster_table limit 0"));  // Fails if the database has been emptied under us.
    complete_cluster(db, schema::ExistingTables(db), cluster);
}

void drop_cluster_tables(Connection& db, const ClusterName& cluster) {
    Sql tables;
    for (const schema::Table& table : schema::cluster_tables(cluster)) tables.join(", ", "?", Identifier(table.name));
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
