#include "rollup/plan.hpp"

#include "base/calendar.hpp"
#include "base/log.hpp"

namespace tally::rollup {
namespace {

using enum Period;
using storage::ClusterName;
using storage::Connection;

[[noreturn]] void refuse(const ClusterName& cluster, std::string_view cause) {
    throw protocol::Error(protocol::Code::error, fmt::format("cluster {}: {}", cluster.str(), cause));
}

bool has_rows(Connection& db, const ClusterName& cluster, Period period, Span span) {
    return std::ranges::any_of(std::array{Subject::cluster, Subject::association}, [&](Subject subject) {
        return !usage::Table(cluster, subject, period).read(db, span).empty();
    });
}

/// Days of two zones overlap, so a mix of them would count some hours twice and others not at all.
void check_zone(Connection& db, const ClusterName& cluster, const Request& request, Span days) {
    if (days.empty() || request.change_zone) return;
    for (const usage::Row& row : usage::Table(cluster, Subject::cluster, day).read(db, days)) {
        if (calendar::floor(day, row.start) == row.start || calendar::format_time(row.start).ends_with("T00:00:00"))
            continue;
        const std::string cause = fmt::format("a stored day begins at {}, so it was rolled up in another time zone",
                                              calendar::format_time(row.start));
        if (request.start) {
            refuse(cluster, cause + "; set TZ to that zone, or use tallyctl rollup backfill --change-zone");
        }
        log::warning("cluster {}: {}; replacing it", cluster.str(), cause);
    }
}

void add_gaps(Connection& db, const ClusterName& cluster, Plan& plan) {
    const Span summed = (plan.spans[day] | plan.spans[month]) & Span{plan.overall_horizon.cluster, for_ever};
    plan.gaps = find_gaps(db, cluster, hour, summed);
    for (const auto& gaps : {plan.gaps, find_gaps(db, cluster, day, summed)}) {
        for (const Span gap : gaps) plan.spans[day] = plan.spans[day] | Periods(day, gap).whole();
    }
}

}  // namespace

bool Plan::computes(Time time) const {
    return spans[hour].contains(time) || std::ranges::any_of(gaps, [&](Span gap) { return gap.contains(time); });
}

Plan make_plan(Connection& db, const ClusterName& cluster, const Settings& settings, const Request& request,
               const std::optional<usage::Marks>& marks, Time now) {
    Plan plan;
    const Time end = calendar::floor(hour, std::clamp<Time>(request.end.value_or(now), 0, now));
    Time start = now;
    for (const Period period : usage::periods) {
        start = std::clamp<Time>(request.start ? *request.start : (*marks)[period], 0, start);
        plan.spans[period] = {calendar::floor(period, start), calendar::floor(period, end)};
    }
    if (request.start && plan.spans[hour].empty()) return {};
    if (settings.disabled) return plan;

    // A day or month that the end cuts through is summed again if it was summed before.
    for (const Period period : {day, month}) {
        const Span cut{plan.spans[period].end, calendar::ceil(period, end)};
        if (cut.empty() || cut.end > now || cut.start < plan.spans[period].start) continue;
        const bool passed = request.complete_parents && marks && cut.end <= (*marks)[period];
        if (passed || has_rows(db, cluster, period, cut)) plan.spans[period].end = cut.end;
    }
    if (request.on_purged != OnPurged::overwrite) {
        plan.horizon = plan.overall_horizon = find_horizon(db, cluster, settings.purge, now);
        if (request.start && plan.horizon.cluster > plan.spans[hour].start)
            plan.horizon = find_horizon(db, cluster, settings.purge, now, plan.spans[hour] | plan.spans[day]);
    }
    check_horizon(cluster, request, plan);
    check_zone(db, cluster, request, plan.spans[day] | plan.spans[month]);
    if (request.fill_gaps) add_gaps(db, cluster, plan);
    return plan;
}

void check_horizon(const ClusterName& cluster, const Request& request, const Plan& plan) {
    if (request.on_purged != OnPurged::refuse || plan.spans[hour].start >= plan.horizon.cluster) return;
    refuse(cluster, fmt::format("records from before {} were purged, so the usage until then is kept as it is; start "
                                "there, load the archives first, or see --purged in tallyctl rollup backfill --help",
                                calendar::format_time(plan.horizon.cluster)));
}

}  // namespace tally::rollup
