#include "storage/schema/clusters.hpp"

#include "base/log.hpp"
#include "protocol/error.hpp"
#include "storage/schema/existing_tables.hpp"
#include "storage/schema/views.hpp"

namespace tally::storage {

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

void create_cluster_tables(Connection& db, const ClusterName& cluster) {
    db.query(Sql("select 1 from cluster_table limit 0"));  // Fails if the database has been emptied under us.
    create_missing(db, schema::ExistingTables(db), schema::cluster_tables(cluster));
    schema::tend_views(db, {cluster});
}

void drop_cluster_tables(Connection& db, const ClusterName& cluster) {
    Sql tables;
    for (const schema::Table& table : schema::cluster_tables(cluster)) tables.join(", ", "?", Identifier(table.name));
    db.execute(Sql("drop table if exists ?", tables));
    schema::tend_views(db, {});
}

}  // namespace tally::storage
