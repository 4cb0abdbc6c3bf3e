#include "reports/measures/groups.hpp"
#include "reports/measures/measures.hpp"
#include "rollup/coverage.hpp"
#include "storage/usage/id_names.hpp"
#include "storage/usage/progress.hpp"

namespace tally::reports {
namespace {

/// How much of the hour table is in memory at a time.
constexpr Time hours_read_at_once = Time{100} * 86'400;

using CapacitySums = std::map<u32, std::map<u32, protocol::Capacity>>;

/// Adds to `sums` by group and TRES. Returns the span that holds all hours that are missing or out of date.
Span sum_capacity(storage::Connection& db, const storage::ClusterName& cluster, const protocol::UsageLabels& labels,
                  Groups& groups, CapacitySums& sums) {
    namespace usage = storage::usage;
    usage::Table table(cluster, usage::Subject::cluster, Period::hour);
    const Span known = table.extent(db) | Span{usage::first_registration(db, cluster).value_or(for_ever), for_ever};
    const Span span = groups.span() & known;
    const auto marks = usage::read_marks(db, cluster);
    Span gap = marks ? span & Span{(*marks)[Period::hour], for_ever} : Span();
    for (Time start = span.start; start < span.end; start += hours_read_at_once) {
        const Span part = span & Span{start, start + hours_read_at_once};
        for (const Span missing : rollup::find_gaps(db, cluster, Period::hour, part)) gap = gap | (missing & span);
        for (const auto& [series, hour, amounts] : table.read(db, part)) {
            if (amounts.count == 0) continue;  // Such as energy, which has no capacity.
            sums[groups.number_of(labels, hour)][series.tres] +=
                {amounts.alloc, amounts.down, amounts.planned_down, amounts.idle, amounts.planned};
        }
    }
    return gap;
}

/// Everybody's orphans swell the totals, so those that the viewer may not see are counted, though not named.
void note_all_orphans(const Source& source, const protocol::JobChoice& choice, Span span,
                      protocol::ReportLimits& limits) {
    source.note_orphans(choice, span, limits);
    if (!source.viewer) return;
    Source unlimited = source;
    unlimited.viewer.reset();
    protocol::ReportLimits all;
    unlimited.note_orphans(choice, span, all);
    limits.orphans.count = all.orphans.count;
    if (all.orphans.count > 0 && limits.orphans.first.empty()) limits.orphans.first = {"(private)"};
}

}  // namespace

protocol::UtilizationReport measure_utilization(const Source& source, const protocol::UsageReportQuery& query) {
    Groups groups(query.bounds, calendar::floor(Period::hour, source.now));
    protocol::UtilizationReport report{.until = groups.span().end, .limits = source.limits()};
    report.limits.private_data = false;  // As in sreport, a cluster's totals are no secret.

    const storage::Transaction snapshot(source.db, storage::Transaction::Kind::snapshot);
    CapacitySums sums;
    for (const storage::ClusterName& cluster : source.clusters(query.choice)) {
        const protocol::UsageLabels labels{.cluster =
                                               query.group_by & protocol::group_by::cluster ? cluster.str() : ""};
        const Span gap = sum_capacity(source.db, cluster, labels, groups, sums);
        if (!gap.empty()) report.gaps.push_back({cluster.str(), gap});
    }
    note_all_orphans(source, query.choice, groups.span(), report.limits);
    auto names = storage::usage::tres_names(source.db);
    for (const auto& [id, name] : names) report.tres.push_back({id, name});
    for (const auto& [key, number] : groups.numbers()) {
        for (const auto& [id, seconds] : sums[number]) report.groups.push_back({key, names[id], seconds});
    }
    return report;
}

}  // namespace tally::reports
