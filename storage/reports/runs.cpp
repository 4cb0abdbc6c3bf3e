#include "storage/reports/runs.hpp"

#include <unordered_map>

namespace tally::storage::reports {
namespace {

namespace by = protocol::group_by;
using usage::Span;

struct Owner {
    std::string user, account;
};

std::unordered_map<u32, Owner> read_owners(Connection& db, const ClusterName& cluster) {
    std::unordered_map<u32, Owner> owners;
    for (Rows rows = db.stream(Sql("select id_assoc, user, acct from ? where user != ''", cluster.table("assoc")));
         rows.next();) {
        owners[rows.get<u32>(0)] = {rows.get<std::string>(1), rows.get<std::string>(2)};
    }
    return owners;
}

}  // namespace

void for_each_run(Connection& db, const Scope& scope, Span span, u32 group_by,
                  const std::function<void(const protocol::UsageLabels&, const usage::Job&)>& visit) {
    const auto owners = read_owners(db, scope.cluster);
    auto suspensions = usage::read_suspensions(db, scope.cluster, span);
    auto qos = qos_names(db);
    UserNames users;

    // The eligible time is in the index on the end, which can so reject later jobs without reading their rows.
    Filter filter = scope.filter();
    filter.require("time_end > ? or time_end = 0", span.start)
        .require("time_eligible < ? and time_start between 1 and ?", span.end + 3600, span.end - 1);
    const auto if_grouped = [&](u32 bit, Literal column) { return group_by & bit ? column : Literal("null"); };
    const Sql select(
        "select time_eligible, time_start, time_end, tres_alloc, if(time_suspended, job_db_inx, null), id_assoc, ?, ?, "
        "?, ?"
        " from ? where ?",
        if_grouped(by::user, "id_user"), if_grouped(by::account, "account"), if_grouped(by::partition, "`partition`"),
        if_grouped(by::qos, "id_qos"), scope.cluster.table("job"), filter.sql());

    protocol::UsageLabels labels{.cluster = group_by & by::cluster ? scope.cluster.str() : ""};
    usage::Job job;
    for (Rows rows = db.stream(select); rows.next();) {
        rows.read(job.eligible, job.start, job.end);
        if (job.end <= 0) job.end = usage::for_ever;
        job.tres = protocol::parse_tres(rows.view(3));
        job.suspensions = rows.is_null(4) ? std::vector<Span>() : std::move(suspensions[rows.get<u64>(4)]);
        const auto owner = owners.find(rows.get<u32>(5));
        const bool owned = owner != owners.end();
        if (group_by & by::user) labels.user = owned ? owner->second.user : users.of_uid(rows.get<u32>(6));
        if (group_by & by::account) labels.account = owned ? owner->second.account : rows.view(7);
        if (group_by & by::partition) labels.partition = rows.view(8);
        if (group_by & by::qos) labels.qos = qos[rows.get<u32>(9)];
        visit(labels, job);
    }
}

}  // namespace tally::storage::reports
