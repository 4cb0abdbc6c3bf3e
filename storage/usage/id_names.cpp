#include "storage/usage/id_names.hpp"

namespace tally::storage::usage {
namespace {

std::map<u32, std::string> names_by_id(Rows rows) {
    std::map<u32, std::string> names;
    while (rows.next()) names.emplace(rows.get<u32>(0), rows.view(1));
    return names;
}

}  // namespace

std::map<u32, std::string> account_names(Connection& db, const ClusterName& cluster) {
    return names_by_id(db.query(Sql("select id_assoc, acct from ?", cluster.table("assoc"))));
}

std::map<u32, std::string> tres_names(Connection& db) {
    return names_by_id(db.query(Sql("select id, concat_ws('/', type, nullif(name, '')) from tres_table")));
}

std::map<u32, std::string> qos_names(Connection& db) {
    return names_by_id(db.query(Sql("select id, name from qos_table")));
}

}  // namespace tally::storage::usage
