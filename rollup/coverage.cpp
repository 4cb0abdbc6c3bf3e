#include "rollup/coverage.hpp"

#include <map>

#include "base/calendar.hpp"
#include "rollup/lookahead.hpp"
#include "rollup/saturating.hpp"
#include "storage/usage/purge_account.hpp"

namespace tally::rollup {
namespace {

namespace tres_id = protocol::tres_id;
using storage::ClusterName;
using storage::Connection;
using usage::Row;

/// The sum of one amount of one TRES over all series, by hour. Hours of another time zone are left out.
std::map<Time, u64> hourly_totals(const UsageRows& rows, u32 tres, u64 usage::Amounts::* amount) {
    std::map<Time, u64> totals;
    for (const Row& row : rows) {
        if (row.series.tres == tres) grow(totals[row.start], row.amounts.*amount);
    }
    std::erase_if(totals, [](const auto& total) { return calendar::floor(Period::hour, total.first) != total.first; });
    return totals;
}

/// The ends of the hours, in order, in which `before` has more than `after`.
std::vector<Time> hours_with_less(const UsageRows& before, const UsageRows& after, u32 tres,
                                  u64 usage::Amounts::* amount = &usage::Amounts::alloc) {
    std::vector<Time> ends;
    std::map<Time, u64> left = hourly_totals(after, tres, amount);
    for (const auto& [start, total] : hourly_totals(before, tres, amount)) {
        if (total > left[start]) ends.push_back(calendar::next(Period::hour, start));
    }
    return ends;
}

/// The ends of the hours that have a stored row for the cluster, and no computed one.
std::vector<Time> hours_without_registration(const UsageRows& stored, const UsageRows& computed) {
    std::vector<Time> ends;
    const std::map<Time, u64> left = hourly_totals(computed, tres_id::cpu, &usage::Amounts::count);
    for (const auto& [start, count] : hourly_totals(stored, tres_id::cpu, &usage::Amounts::count)) {
        if (!left.contains(start)) ends.push_back(calendar::next(Period::hour, start));
    }
    return ends;
}

/// From the first stored hour or day to the end of the last.
Span rolled_span(Connection& db, const ClusterName& cluster, Period period) {
    const Span rows = usage::Table(cluster, Subject::cluster, period).extent(db);
    return rows.empty() ? rows : Span{rows.start, calendar::next(period, rows.end - 1)};
}

/// Whether the jobs on record account for all the node and CPU time in the stored hours of `span`. It stops at the
/// first day on which they do not, which after a purge is the first on which a job ran.
bool jobs_explain_usage(Connection& db, const ClusterName& cluster, Span span) {
    const Span hours = rolled_span(db, cluster, Period::hour);
    const Span days = rolled_span(db, cluster, Period::day);
    const bool hours_purged =
        !days.empty() && (hours.empty() || days.start < calendar::floor(Period::day, hours.start));
    if (hours_purged && (hours.empty() || span.start < hours.start)) return false;

    span = Periods(Period::hour, span).whole() & hours;
    if (span.empty()) return true;
    usage::Table table(cluster, Subject::association, Period::hour);
    const Periods each_day(Period::day, span);
    for (std::size_t at = 0; at < each_day.size(); ++at) {
        const Span part = each_day[at] & span;
        const UsageRows stored = table.read(db, part);
        if (stored.empty()) continue;
        const UsageRows computed = compute(db, cluster, part, UsageRules::slurm).hours[Subject::association];
        const bool counts_nodes = !hourly_totals(stored, tres_id::node, &usage::Amounts::alloc).empty();
        const bool other_zone = calendar::floor(Period::hour, stored.front().start) != stored.front().start;
        if (other_zone || !hours_with_less(stored, computed, counts_nodes ? tres_id::node : tres_id::cpu).empty())
            return false;
    }
    return true;
}

/// Whether node time that was lost in hours before `oldest_end` may be that of jobs which are still on record, and were
/// corrected. It may if each association that lost some had submitted one of them by then, and no usage is older than
/// all of them.
bool may_be_correction(Connection& db, const ClusterName& cluster, const UsageRows& stored, const UsageRows& computed,
                       Time oldest_end) {
    const std::map<u32, Time> submitted = usage::first_submissions(db, cluster, oldest_end);
    const Changes changes = changes_between(stored, computed);
    std::vector<const Row*> lowered = changes.removed;
    for (std::size_t at = 0; at < changes.written.size(); ++at) {
        const Row* before = changes.replaced[at];
        if (before && before->amounts.alloc > changes.written[at]->amounts.alloc) lowered.push_back(before);
    }
    for (const Row* row : lowered) {
        const Time end = calendar::next(Period::hour, row->start);
        if (row->series.tres != tres_id::node || end > oldest_end) continue;
        const auto first = submitted.find(row->series.id);
        if (first == submitted.end() || first->second >= end) return false;
    }
    Time earliest = for_ever;
    for (const auto& [association, time] : submitted) earliest = std::min(earliest, time);
    return !submitted.empty() && std::ranges::all_of(usage::periods, [&](Period period) {
        const Span rows = usage::Table(cluster, Subject::association, period).extent(db);
        return rows.empty() || rows.start >= calendar::floor(period, earliest);
    });
}

/// The stored usage that lies before both the cutoff and the table's oldest row.
Span possibly_purged(Connection& db, const ClusterName& cluster, std::string_view table, Retention retention,
                     Time now) {
    if (!retention.purges()) return {};
    const Span rolled = usage::Table(cluster, Subject::cluster, Period::hour).extent(db) |
                        usage::Table(cluster, Subject::cluster, Period::day).extent(db);
    const Span purged = rolled & Span{0, std::min(purge_cutoff(retention, now), usage::oldest_end(db, cluster, table))};
    return purged.empty() ? Span{} : purged;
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
    if (table != "job" && table != "event") return 0;
    const Span purged = possibly_purged(db, cluster, table, retention, now);
    return purged.empty() || (table == "job" && jobs_explain_usage(db, cluster, purged)) ? 0 : purged.end - 1;
}

Time latest_purged_end(Connection& db, const ClusterName& cluster, std::string_view table, Retention retention,
                       Time now, Span range) {
    const usage::PurgeAccount account(db, cluster, table);
    const bool open = account.is_open();
    Time uncounted = open ? account.latest_uncounted_end() : inherited_purge(db, cluster, table, retention, now);
    // No count says whether an archive of slurmdbd's is all back, but the stored usage does.
    const Span doubtful = range & Span{0, uncounted + 1};
    if (open && table == "job" && range.start > 0 && !doubtful.empty() &&
        usage::oldest_end(db, cluster, table) < doubtful.end &&
        range.start >= rolled_span(db, cluster, Period::hour).start && jobs_explain_usage(db, cluster, doubtful)) {
        uncounted = 0;
    }
    return std::max(uncounted, account.latest_counted_end(range));
}

Horizon find_horizon(Connection& db, const ClusterName& cluster, const PurgePolicy& policy, Time now, Span range) {
    Horizon horizon{.suspensions_doubtful = possibly_purged(db, cluster, "suspend", policy.suspends, now).end,
                    .reservations_doubtful = possibly_purged(db, cluster, "resv", policy.reservations, now).end};
    const auto consider = [&](std::string_view table, Retention retention, Subject subject) {
        // A row that ended in the range's first second has its energy counted there.
        const Time end = latest_purged_end(db, cluster, table, retention, now, {range.start - 1, range.end});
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
    constexpr Subject association = Subject::association;
    const auto raise_to_last = [&](Subject subject, const std::vector<Time>& ends, Time latest) {
        for (const Time end : ends) {
            if (end <= latest) horizon.raise(subject, end);
        }
    };
    // A purge takes every row that ended before some time, so it cannot explain a loss after the oldest row's end.
    if (const auto ends = hours_with_less(stored[association], computed[association], tres_id::node); !ends.empty()) {
        const Time oldest = usage::oldest_end(db, cluster, "job");
        const bool known = horizon.associations >= ends.back();
        if (!known && ends.front() <= oldest &&
            !may_be_correction(db, cluster, stored[association], computed[association], oldest))
            raise_to_last(association, ends, oldest);
    }
    if (const auto ends = hours_without_registration(stored[Subject::cluster], computed[Subject::cluster]);
        !ends.empty())
        raise_to_last(Subject::cluster, ends, usage::oldest_end(db, cluster, "event"));

    // Without its suspensions a job holds its CPUs for longer, and its nodes for just as long.
    if (horizon.suspensions_doubtful) {
        std::vector<Time> ends = hours_with_less(computed[association], stored[association], tres_id::cpu);
        const std::vector<Time> more_nodes = hours_with_less(computed[association], stored[association], tres_id::node);
        std::erase_if(ends, [&](Time end) { return std::ranges::binary_search(more_nodes, end); });
        raise_to_last(association, ends, calendar::ceil(Period::hour, horizon.suspensions_doubtful));
    }
    // Without a reservation, its idle time is charged to nobody, and maintenance is no longer planned.
    if (horizon.reservations_doubtful) {
        const Time latest = calendar::ceil(Period::hour, horizon.reservations_doubtful);
        raise_to_last(association, hours_with_less(stored[association], computed[association], tres_id::cpu), latest);
        if (computed[Subject::cluster].empty()) return;  // That is a purge of events.
        for (const auto amount : {&usage::Amounts::alloc, &usage::Amounts::planned_down})
            raise_to_last(association,
                          hours_with_less(stored[Subject::cluster], computed[Subject::cluster], tres_id::cpu, amount),
                          latest);
    }
}

}  // namespace tally::rollup
