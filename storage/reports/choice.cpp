#include "storage/reports/choice.hpp"

#include <algorithm>

#include "base/os/unix_users.hpp"
#include "storage/history/jobs/selection.hpp"

namespace tally::storage::reports {
namespace {

/// Those who have left the site have no uid any more, but their associations still name them.
Sql run_by(const ClusterName& cluster, const std::vector<std::string>& users) {
    std::vector<i64> uids;
    std::vector<std::string> others;
    for (const std::string& user : users) {
        if (const auto uid = os::unix_uid(user)) {
            uids.push_back(*uid);
        } else if (!user.empty() && user.find_first_not_of("0123456789") == user.npos) {
            uids.push_back(require_number(user));
        } else {
            others.push_back(user);
        }
    }
    Sql condition("id_user in (?)", uids);
    if (others.empty()) return condition;
    return condition.append(" or id_assoc in (select a.id_assoc from ? a where ?)", cluster.table("assoc"),
                            text_in("a.user", others));
}

}  // namespace

Filter Scope::filter() const {
    Filter filter;
    if (viewer) filter.require("?", jobs::visible_to(cluster, *viewer));
    if (!choice.users.empty()) filter.require("?", run_by(cluster, choice.users));
    if (!choice.qos.empty())
        filter.require("id_qos in (select q.id from qos_table q where ?)", text_in("q.name", choice.qos));
    return filter.any_of("account", choice.accounts).any_of("`partition`", choice.partitions);
}

const std::string& UserNames::of_uid(u32 uid) {
    const auto [entry, is_new] = known_.try_emplace(uid);
    if (is_new) entry->second = os::user_label(uid);
    return entry->second;
}

std::map<u32, std::string> qos_names(Connection& db) {
    std::map<u32, std::string> names;
    for (Rows rows = db.query(Sql("select id, name from qos_table")); rows.next();)
        names.emplace(rows.get<u32>(0), rows.view(1));
    return names;
}

}  // namespace tally::storage::reports
