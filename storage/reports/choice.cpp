#include "storage/reports/choice.hpp"

#include <algorithm>

#include "base/os/unix_users.hpp"
#include "base/text.hpp"
#include "storage/admin/assoc_rows.hpp"
#include "storage/db/pages.hpp"
#include "storage/history/jobs/selection.hpp"
#include "storage/history/orphans.hpp"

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

Sql of_accounts_within(Connection& db, const ClusterName& cluster, const std::vector<std::string>& accounts) {
    return Sql("acct in (select acct from ? where user = '' and (?))", cluster.table("assoc"),
               lies_within(db, cluster, accounts));
}

Sql lies_within(Connection& db, const ClusterName& cluster, const std::vector<std::string>& accounts) {
    if (admin::has_name(accounts, "root")) return Sql("true");
    std::vector<std::string> lowered;
    std::ranges::transform(accounts, std::back_inserter(lowered), lower_case);
    return Sql("? or ?", text_in("acct", accounts), admin::lies_below(db, cluster, lowered));
}

Filter Scope::filter(Connection& db) const {
    Filter filter;
    if (viewer) filter.require("?", jobs::visible_to(db, cluster, *viewer));
    if (!choice.users.empty()) filter.require("?", run_by(cluster, choice.users));
    if (!choice.qos.empty())
        filter.require("id_qos in (select q.id from qos_table q where ?)", text_in("q.name", choice.qos));
    if (choice.with_below && !choice.accounts.empty()) {
        filter.require("? or id_assoc in (select id_assoc from ? where ?)", text_in("account", choice.accounts),
                       cluster.table("assoc"), of_accounts_within(db, cluster, choice.accounts));
    } else {
        filter.any_of("account", choice.accounts);
    }
    return filter.any_of("`partition`", choice.partitions);
}

std::vector<u32> Scope::orphans(Connection& db, Time until, Time now) const {
    std::vector<u64> indexes;
    for (const OpenRun& run : open_runs(db, cluster, now)) {
        if (run.sign != OrphanSign::none && run.start != 0 && run.start < until) indexes.push_back(run.db_index);
    }
    std::vector<u32> ids;
    for_each_page(indexes, [&](std::span<const u64> page) {
        std::ranges::copy(db.column<u32>(Sql("select id_job from ? where job_db_inx in (?) and ? order by id_job",
                                             cluster.table("job"), in_list(page), filter(db).sql())),
                          std::back_inserter(ids));
    });
    return ids;
}

}  // namespace tally::storage::reports
