#include "reports/usage.hpp"

#include "reports/usage_sums.hpp"
#include "storage/reports/runs.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::reports {

protocol::UsageReport sum_usage(const Source& source, const protocol::UsageReportQuery& query) {
    UsageSums sums(query.bounds, source.now, source.settings.rules);
    protocol::UsageReport report{.version = query.version, .until = sums.span().end, .limits = source.limits()};

    std::optional<storage::Transaction> snapshot;
    if (!source.db.in_transaction()) snapshot.emplace(source.db, storage::Transaction::Kind::snapshot);
    for (const storage::ClusterName& cluster : source.clusters(query.choice)) {
        source.note_purges(cluster, sums.span(), report.limits);
        storage::reports::Runs(source.db, {cluster, query.choice, source.viewer}, sums.span(), query.group_by)
            .for_each([&](const storage::reports::Run& run) { sums.add(run.labels, run.job); });
    }
    for (const auto& [id, name] : storage::usage::tres_names(source.db)) report.tres.push_back({id, name});
    report.groups = sums.take_groups();
    source.note_orphans(query.choice, sums.span(), report.limits);
    source.note_left_out(query.choice, report.limits);
    return report;
}

}  // namespace tally::reports
