#include "rollup/coverage.hpp"

#include "base/calendar.hpp"
#include "storage/usage/progress.hpp"

namespace tally::rollup {
namespace {

namespace tres_id = protocol::tres_id;
using storage::ClusterName;
using storage::Connection;
using usage::Row;

/// The stored rows of one TRES that computing anew would remove or, if `or_lower`, make smaller.
std::vector<const Row*> losses(const UsageRows& stored, const UsageRows& computed, u32 tres, bool or_lower) {
    const Changes changes = changes_between(stored, computed);
    std::vector<const Row*> lost = changes.removed;
    for (std::size_t at = 0; or_lower && at < changes.written.size(); ++at) {
        const Row* before = changes.replaced[at];
        if (before && before->amounts.alloc > changes.written[at]->amounts.alloc) lost.push_back(before);
    }
    std::erase_if(lost, [&](const Row* row) { return row->series.tres != tres; });
    return lost;
}

}  // namespace

std::vector<Span> find_gaps(Connection& db, const ClusterName& cluster, Period period, Span span) {
    if (span.empty()) return {};
    const Periods periods(period, span);
    std::vector<bool> missing(periods.size());
    for (const usage::Event& event : usage::read_events(db, cluster, span)) {
        if (event.kind != usage::Event::Kind::registration || event.tres.empty()) continue;
        periods.split(event.span, [&](std::size_t at, Span) { missing[at] = true; });
    }
    for (const Row& row : usage::Table(cluster, Subject::cluster, period).read(db, periods.whole())) {
        missing[periods.index_of(row.start)] = false;
    }
    std::vector<Span> gaps;
    for (std::size_t at = 0; at < periods.size(); ++at) {
        if (!missing[at]) continue;
        if (at == 0 || !missing[at - 1]) gaps.push_back(periods[at]);
        gaps.back().end = periods[at].end;
    }
    return gaps;
}

Time inherited_purge(Connection& db, const ClusterName& cluster, std::string_view table, Retention retention,
                     Time now) {
    if (!retention.purges()) return 0;
    const Span rolled = usage::Table(cluster, Subject::cluster, Period::hour).extent(db) |
                        usage::Table(cluster, Subject::cluster, Period::day).extent(db);
    const Span purged = rolled & Span{0, std::min(purge_cutoff(retention, now), usage::oldest_end(db, cluster, table))};
    return purged.empty() ? 0 : purged.end - 1;
}

Time latest_purged_end(Connection& db, const ClusterName& cluster, std::string_view table, Retention retention,
                       Time now) {
    const auto purges = usage::read_purges(db, cluster);
    const auto known = purges.find(table);
    return known != purges.end() ? known->second : inherited_purge(db, cluster, table, retention, now);
}

Horizon find_horizon(Connection& db, const ClusterName& cluster, const PurgePolicy& policy, Time now) {
    Horizon horizon;
    const auto consider = [&](std::string_view table, Retention retention, Subject subject) {
        const Time end = latest_purged_end(db, cluster, table, retention, now);
        if (end > 0) horizon.raise(subject, calendar::next(Period::hour, end));
    };
    consider("job", policy.jobs, Subject::association);
    consider("suspend", policy.suspends, Subject::association);
    consider("resv", policy.reservations, Subject::association);
    consider("event", policy.events, Subject::cluster);
    return horizon;
}

void detect_purges(Connection& db, const ClusterName& cluster, const Usage& stored, const Usage& computed,
                   Horizon& horizon) {
    const auto consider = [&](std::string_view table, Subject subject, u32 tres) {
        const auto lost = losses(stored[subject], computed[subject], tres, subject != Subject::cluster);
        if (lost.empty()) return;
        const Time oldest = usage::oldest_end(db, cluster, table);
        for (const Row* row : lost) {
            const Time end = calendar::next(Period::hour, row->start);
            const bool on_grid = calendar::floor(Period::hour, row->start) == row->start;
            if (on_grid && end <= oldest) horizon.raise(subject, end);
        }
    };
    consider("job", Subject::association, tres_id::node);
    consider("event", Subject::cluster, tres_id::cpu);
}

}  // namespace tally::rollup
