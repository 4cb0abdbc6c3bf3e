#include "daemon/handlers/reports.hpp"

#include <fmt/core.h>

#include "base/calendar.hpp"
#include "daemon/handlers/permissions/history.hpp"
#include "reports/usage_sums.hpp"
#include "rollup/coverage.hpp"
#include "storage/admin/edit.hpp"
#include "storage/reports/job_pages.hpp"
#include "storage/reports/runs.hpp"
#include "storage/schema/schema.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;
using storage::ClusterName;

/// For writers that the pool cannot see: tallyctl, and a daemon on another host, whose clock may differ a little.
constexpr Time other_writers_seconds = 60;

void check_report_version(u16 version) {
    if (version >= 1 && version <= report_version) return;
    throw Error(Code::protocol_version,
                fmt::format("the request has version {}, and tallydbd " TALLY_VERSION " serves up to {}; upgrade it",
                            version, report_version));
}

/// In the order of their names.
std::vector<ClusterName> report_clusters(Call& call, const JobChoice& choice) {
    std::vector<ClusterName> clusters = choice.cluster
                                            ? storage::admin::chosen_clusters(call.db(), std::vector{*choice.cluster})
                                            : storage::live_clusters(call.db());
    if (choice.cluster && clusters.empty())
        throw Error(Code::invalid_argument, fmt::format("there is no cluster \"{}\"", *choice.cluster));
    std::ranges::sort(clusters);
    return clusters;
}

void note_purges(Call& call, const ClusterName& cluster, Time from, Time now, ReportLimits& limits) {
    const Time end = rollup::latest_purged_end(call.db(), cluster, "job", call.config().rollup.purge.jobs, now);
    if (end > from) limits.purged_before = std::max(limits.purged_before, end + 1);
}

void check_page_range(Call& call, const JobPageQuery& query, Time now) {
    try {
        if (query.jobs.empty()) check_job_query(call, {.usage_end = query.to, .usage_start = query.from}, now);
    } catch (const Error& error) {
        if (error.code() != Code::query_too_wide) throw;
        throw Error(error.code(), fmt::format("MaxQueryTimeRange allows {} hours at a time; give --from and --to",
                                              call.config().max_query_seconds / 3600.0));
    }
}

}  // namespace

UsageReport get_usage_report(Call& call, const UsageReportQuery& query) {
    check_report_version(query.version);
    const Time now = calendar::now();
    const auto viewer = usage_viewer(call);
    reports::UsageSums sums(query.bounds, now, call.config().rollup.rules);
    UsageReport report{.until = sums.span().end, .limits = {.private_data = viewer.has_value()}};

    std::optional<storage::Transaction> snapshot;
    if (!call.session.admin_transaction) snapshot.emplace(call.db(), storage::Transaction::Kind::snapshot);
    for (const ClusterName& cluster : report_clusters(call, query.choice)) {
        note_purges(call, cluster, sums.span().start, now, report.limits);
        storage::reports::for_each_run(call.db(), {cluster, query.choice, viewer}, sums.span(), query.group_by,
                                       [&](const UsageLabels& labels, const auto& job) { sums.add(labels, job); });
    }
    for (const auto& [id, name] : storage::usage::tres_names(call.db())) report.tres.push_back({id, name});
    report.groups = sums.take_groups();
    return report;
}

JobPage get_job_page(Call& call, const JobPageQuery& query) {
    check_report_version(query.version);
    const Time now = calendar::now();
    check_page_range(call, query, now);
    // A row is stamped after its writer has taken a connection, and may be committed much later.
    JobPage page{.settled = call.services.pool.lent_since() - other_writers_seconds};
    const auto viewer = job_viewer(call);
    page.limits.private_data = viewer.has_value();
    const std::vector<ClusterName> clusters = report_clusters(call, query.choice);
    if (!query.position && (query.from || query.to)) {
        for (const ClusterName& cluster : clusters)
            note_purges(call, cluster, std::max<Time>(query.from, 1) - 1, now, page.limits);
    }
    for (const ClusterName& cluster : clusters) {
        if (query.position && cluster.str() < query.position->cluster) continue;
        const storage::reports::Scope scope{cluster, query.choice, viewer};
        const bool resumes = query.position && cluster.str() == query.position->cluster;
        page.next = resumes ? query.position : storage::reports::first_position(call.db(), scope, query, now);
        if (!page.next) continue;
        if (!page.jobs.empty() || storage::reports::read_page(call.db(), scope, query, now, *page.next, page.jobs))
            break;
        page.next.reset();
    }
    return page;
}

}  // namespace tally::daemon
