#include "storage/archive/space.hpp"

#include <algorithm>
#include <map>

#include "storage/archive/layouts.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/schema/definitions.hpp"

namespace tally::storage::archive {
namespace {

std::string kind_of_rows(const Layout& layout) {
    static const std::map<std::string, std::string> kinds{
        {"event", "events"},      {"suspend", "suspensions"}, {"step", "steps"},           {"job", "jobs"},
        {"resv", "reservations"}, {"txn", "transactions"},    {"job_env", "environments"}, {"job_script", "scripts"}};
    return layout.period ? "usage" : kinds.at(layout.table);
}

}  // namespace

std::vector<TableSpace> list_space(Connection& db) {
    std::map<std::string, TableSpace> known;
    for (const ClusterName& cluster : all_clusters(db)) {
        for (const schema::Table& table : schema::cluster_tables(cluster))
            known[table.name] = {{}, cluster.str(), "other", {}};
        for (const Layout& layout : layouts()) {
            const Text owner = layout.is_global() ? Text() : cluster.str();
            known[layout.full_name(cluster)] = {{}, owner, kind_of_rows(layout), layout.begin};
        }
    }
    std::vector<TableSpace> all;
    for (CatalogEntry& table : list_tables(db)) {
        if (table.is_view) continue;
        const auto found = known.find(table.name);
        all.push_back(found == known.end() ? TableSpace{.kind = "other"} : found->second);
        all.back().table = std::move(table);
    }
    std::ranges::stable_sort(all, {}, &TableSpace::cluster);
    return all;
}

RowCounts count_rows_since(Connection& db, const TableSpace& space, Time since) {
    RowCounts counts;
    const Sql is_recent = space.begin ? Sql("? >= ?", *space.begin, since) : Sql("false");
    Rows rows = db.query(Sql("select count(*), count(nullif(?, 0)) from ?", is_recent, Identifier(space.table.name)));
    if (rows.next()) rows.read(counts.all, counts.recent);
    return counts;
}

}  // namespace tally::storage::archive
