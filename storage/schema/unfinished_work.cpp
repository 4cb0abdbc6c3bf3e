#include "storage/schema/unfinished_work.hpp"

#include "storage/server/catalog.hpp"

namespace tally::storage {

UnfinishedWork::UnfinishedWork(Connection& db, const ClusterName& cluster, std::string kind)
    : db_(db), cluster_(cluster.str()), kind_(std::move(kind)), has_table_(has_table(db, "tallydbd_unfinished_work")) {}

void UnfinishedWork::note(Time since) const {
    if (!has_table_) return;
    db_.execute(
        Sql("insert into tallydbd_unfinished_work (cluster, work, since) values (?, ?, ?)"
            " on duplicate key update since = since",
            cluster_, kind_, since));
}

void UnfinishedWork::clear(Time since) const {
    if (!has_table_) return;
    db_.execute(Sql("delete from tallydbd_unfinished_work where cluster = ? and work = ? and since = ?", cluster_,
                    kind_, since));
}

std::vector<Time> UnfinishedWork::noted() const {
    if (!has_table_) return {};
    return db_.column<Time>(Sql(
        "select since from tallydbd_unfinished_work where cluster = ? and work = ? order by since", cluster_, kind_));
}

std::vector<ClusterName> UnfinishedWork::clusters(Connection& db, std::string_view kind) {
    std::vector<ClusterName> found;
    if (!has_table(db, "tallydbd_unfinished_work")) return found;
    for (std::string& name :
         db.column<std::string>(Sql("select distinct cluster from tallydbd_unfinished_work where work = ?", kind))) {
        if (ClusterName::is_valid(name)) found.emplace_back(std::move(name));
    }
    return found;
}

}  // namespace tally::storage
