#include "storage/schema/views.hpp"

#include <functional>

#include "base/log.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/schema/own_tables.hpp"
#include "storage/schema/script.hpp"
#include "storage/server/catalog.hpp"

namespace tally::storage::schema {
namespace {

constexpr Literal cluster_views =
#include "sql/cluster_views.sql.inc"
    ;
constexpr std::string_view view_suffix = "_job_tres";

std::string view_name(const ClusterName& cluster) { return cluster.str() + std::string(view_suffix); }

/// The clusters that have our view. The server hides a definition from a login that lacks SHOW VIEW and did not make
/// the view; the name must then be that of a known cluster.
std::vector<ClusterName> clusters_with_views(Connection& db) {
    std::vector<ClusterName> clusters;
    for (Rows rows = db.query(Sql("select table_name, view_definition from information_schema.views"
                                  " where table_schema = database() order by 1"));
         rows.next();) {
        const std::string_view view = rows.view(0), definition = rows.view(1);
        if (!view.ends_with(view_suffix)) continue;
        const std::string name(view.substr(0, view.size() - view_suffix.size()));
        if (!ClusterName::is_valid(name)) continue;
        const auto has = [&](std::string_view part) { return definition.find(part) != std::string_view::npos; };
        const bool ours = definition.empty()
                              ? db.query(Sql("select 1 from cluster_table where ?", text_in("name", {name}))).next()
                              : has(name + "_job_table") && has("AS `allocated`") && has("AS `requested`");
        if (ours) clusters.emplace_back(name);
    }
    return clusters;
}

bool noted_as_wanted(Connection& db) {
    return has_table(db, "tallydbd_settings") &&
           db.query(Sql("select 1 from tallydbd_settings where name = 'job_tres_views'")).next();
}

/// A reader of a view holds its lock until the end of its transaction, and later readers would queue behind us.
void with_short_waits(Connection& db, const std::function<void()>& work) {
    const Sql restore("set session lock_wait_timeout = ?", db.value<u64>(Sql("select @@lock_wait_timeout")));
    db.execute(Sql("set session lock_wait_timeout = 1"));
    try {
        work();
    } catch (const DbError&) {
        if (db.usable()) db.execute(restore);
        throw;
    }
    db.execute(restore);
}

/// False if the name is in use.
bool create_view(Connection& db, const ClusterName& cluster) {
    if (has_table(db, view_name(cluster))) return false;
    with_short_waits(db, [&] { run_script(db, cluster_views, &cluster); });
    return true;
}

void drop_view(Connection& db, const ClusterName& cluster) {
    with_short_waits(db, [&] { db.execute(Sql("drop view if exists ?", Identifier(view_name(cluster)))); });
}

/// slurmdbd needs no right to create or drop views, so a site may not have granted it.
void or_warn(const ClusterName& cluster, std::string_view verb, const std::function<void()>& work) {
    try {
        work();
    } catch (const DbError& error) {
        if (error.fault() == Fault::unreachable) throw;
        log::warning("cannot {} the view {}: {}", verb, view_name(cluster), error.what());
    }
}

}  // namespace

void want_views(Connection& db) {
    if (noted_as_wanted(db)) return;
    prepare_own_tables(db);
    db.execute(Sql("insert ignore into tallydbd_settings (name, value) values ('job_tres_views', 'yes')"));
}

std::vector<std::string> add_views(Connection& db) {
    std::vector<std::string> made;
    for (const ClusterName& cluster : live_clusters(db)) {
        if (create_view(db, cluster)) made.push_back(view_name(cluster));
    }
    want_views(db);
    return made;
}

std::vector<std::string> remove_views(Connection& db) {
    std::vector<std::string> dropped;
    for (const ClusterName& cluster : clusters_with_views(db)) {
        drop_view(db, cluster);
        dropped.push_back(view_name(cluster));
    }
    if (noted_as_wanted(db)) db.execute(Sql("delete from tallydbd_settings where name = 'job_tres_views'"));
    return dropped;
}

void tend_views(Connection& db, const std::vector<ClusterName>& clusters) {
    const std::vector<ClusterName> existing = clusters_with_views(db);
    if (!existing.empty()) want_views(db);  // tallydbd 0.2.0 made views without a note.
    for (const ClusterName& cluster : existing) {
        if (!has_table(db, cluster.str() + "_job_table")) or_warn(cluster, "drop", [&] { drop_view(db, cluster); });
    }
    if (!noted_as_wanted(db)) return;
    for (const ClusterName& cluster : clusters) or_warn(cluster, "create", [&] { create_view(db, cluster); });
}

void drop_views_of_unused_clusters(Connection& db) {
    if (!noted_as_wanted(db)) return;  // They would not come back.
    for (const ClusterName& cluster : clusters_with_views(db)) {
        or_warn(cluster, "drop", [&] {
            const Sql used("select exists (select 1 from ?) or exists (select 1 from ?)", cluster.table("job"),
                           cluster.table("event"));
            if (!has_table(db, cluster.str() + "_job_table") || db.value<bool>(used) == false) drop_view(db, cluster);
        });
    }
}

}  // namespace tally::storage::schema
