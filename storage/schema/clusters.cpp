#include "storage/schema/clusters.hpp"

#include "base/log.hpp"
#include "protocol/error.hpp"
#include "storage/schema/existing_tables.hpp"
#include "storage/schema/unfinished_work.hpp"
#include "storage/schema/views.hpp"
#include "storage/server/catalog.hpp"

namespace tally::storage {
namespace {

constexpr const char* drop_tables = "drop_tables";

/// An interrupted drop may have taken some of the tables.
bool is_forgotten(Connection& db, const ClusterName& cluster) {
    const auto has_rows = [&](const std::string& table) {
        return has_table(db, cluster.str() + '_' + table + "_table") &&
               db.query(Sql("select 1 from ? limit 1", cluster.table(table))).next();
    };
    return !db.query(Sql("select 1 from cluster_table where ?", text_in("name", {cluster.str()}))).next() &&
           !has_rows("assoc") && !has_rows("job");
}

void drop_if_forgotten(Connection& db, const ClusterName& cluster) {
    if (is_forgotten(db, cluster)) {
        Sql tables;
        for (const schema::Table& table : schema::cluster_tables(cluster))
            tables.join(", ", "?", Identifier(table.name));
        db.execute(Sql("drop table if exists ?", tables));
        schema::tend_views(db, {});
    }
    UnfinishedWork(db, cluster, drop_tables).clear();
}

std::vector<ClusterName> clusters_where(Connection& db, Literal condition) {
    std::vector<ClusterName> clusters;
    for (std::string& name :
         db.column<std::string>(Sql("select name from cluster_table where ? order by name", condition))) {
        try {
            clusters.emplace_back(std::move(name));
        } catch (const protocol::Error& error) {
            log::verbose("ignoring a row of cluster_table: {}", error.what());
        }
    }
    return clusters;
}

}  // namespace

std::vector<ClusterName> live_clusters(Connection& db) { return clusters_where(db, "deleted = 0"); }

std::vector<ClusterName> all_clusters(Connection& db) { return clusters_where(db, "true"); }

void create_cluster_tables(Connection& db, const ClusterName& cluster) {
    db.query(Sql("select 1 from cluster_table limit 0"));  // Fails if the database has been emptied under us.
    UnfinishedWork(db, cluster, drop_tables).clear();
    create_missing(db, schema::ExistingTables(db), schema::cluster_tables(cluster));
    schema::tend_views(db, {cluster});
}

void drop_cluster_tables_after(Change& change, const ClusterName& cluster) {
    change.before_commit.emplace_back(
        [cluster](Change& ending) { UnfinishedWork(ending.db, cluster, drop_tables).note(); });
    change.after_commit.emplace_back([cluster](Connection& db) { drop_if_forgotten(db, cluster); });
}

void drop_forgotten_clusters(Connection& db) {
    // Only the note tells these from the tables of a new cluster whose sacctmgr is still at its prompt.
    for (const ClusterName& cluster : UnfinishedWork::clusters(db, drop_tables)) drop_if_forgotten(db, cluster);
}

void tidy_clusters(Connection& db) {
    drop_forgotten_clusters(db);
    schema::tend_views(db, live_clusters(db));
}

}  // namespace tally::storage
