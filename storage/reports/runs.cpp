#include "storage/reports/runs.hpp"

#include <set>
#include <unordered_map>

#include "storage/db/pages.hpp"

namespace tally::storage::reports {
namespace {

namespace by = protocol::group_by;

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

/// Each column of text slows the server's scan by a quarter, so only what is needed is read.
class RunReader {
public:
    RunReader(Connection& db, const Scope& scope, Span span, u32 group_by)
        : db_(db), scope_(scope), span_(span), group_by_(group_by) {
        if (group_by & by::cluster) labels.cluster = scope.cluster.str();
    }

    /// Calls `take(rows, column)` for each run, once `job` and all labels but user and account are set. `more` are the
    /// columns from `column` on.
    void scan(Literal more, const Sql& condition, const auto& take) {
        // The eligible time is in the index on the end, which can so reject later jobs without reading their rows.
        Filter filter = scope_.filter();
        filter.require("time_end > ? or time_end = 0", span_.start)
            .require("time_eligible < ? and time_start between 1 and ?", span_.end + 3600, span_.end - 1)
            .require("?", condition);
        const Sql select(
            "select time_eligible, time_start, time_end, tres_alloc, if(time_suspended, job_db_inx, null), id_qos, ?, ?"
            " from ? where ?",
            group_by_ & by::partition ? Literal("`partition`") : Literal("null"), more, scope_.cluster.table("job"),
            filter.sql());
        for (Rows rows = db_.stream(select); rows.next();) {
            rows.read(job.eligible, job.start, job.end);
            if (job.end <= 0) job.end = for_ever;
            if (rows.view(3) != tres_text_) job.tres = protocol::parse_tres(tres_text_ = rows.view(3));
            job.suspensions = rows.is_null(4) ? std::vector<Span>() : suspensions_[rows.get<u64>(4)];
            if (group_by_ & by::qos) labels.qos = qos_[rows.get<u32>(5)];
            if (group_by_ & by::partition) labels.partition = rows.view(6);
            take(rows, 7);
        }
    }

    void set_owner(std::string_view user, std::string_view account) {
        if (group_by_ & by::user) labels.user = user;
        if (group_by_ & by::account) labels.account = account;
    }

    protocol::UsageLabels labels;
    usage::Job job;

private:
    Connection& db_;
    const Scope& scope_;
    const Span span_;
    const u32 group_by_;
    std::unordered_map<u64, std::vector<Span>> suspensions_ = usage::read_suspensions(db_, scope_.cluster, span_);
    std::map<u32, std::string> qos_ = qos_names(db_);
    std::string tres_text_;
};

}  // namespace

void for_each_run(Connection& db, const Scope& scope, Span span, u32 group_by,
                  const std::function<void(const protocol::UsageLabels&, const usage::Job&)>& visit) {
    const auto owners = read_owners(db, scope.cluster);
    RunReader reader(db, scope, span, group_by);
    std::set<u32> ownerless;
    reader.scan("id_assoc", Sql("true"), [&](const Rows& rows, std::size_t column) {
        const auto owner = owners.find(rows.get<u32>(column));
        if (owner == owners.end()) return void(ownerless.insert(rows.get<u32>(column)));
        reader.set_owner(owner->second.user, owner->second.account);
        visit(reader.labels, reader.job);
    });
    UserNames users;
    for_each_page(std::vector(ownerless.begin(), ownerless.end()), [&](std::span<const u32> page) {
        reader.scan("id_user, account", Sql("id_assoc in (?)", in_list(page)),
                    [&](const Rows& rows, std::size_t column) {
                        reader.set_owner(users.of_uid(rows.get<u32>(column)), rows.view(column + 1));
                        visit(reader.labels, reader.job);
                    });
    });
}

}  // namespace tally::storage::reports
