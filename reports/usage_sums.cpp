#include "reports/usage_sums.hpp"

#include "base/calendar.hpp"
#include "reports/limits.hpp"
#include "rollup/arithmetic.hpp"
#include "rollup/saturating.hpp"

namespace tally::reports {
namespace {

constexpr std::size_t report_groups_max = 250'000;

}  // namespace

Span charged_part(const storage::usage::Job& job, Span span, rollup::UsageRules rules) {
    if (!rollup::is_counted(job, rules)) return {};
    Span run = Span{job.start, job.end} & span;
    if (job.eligible > job.start)
        run.start = std::max(run.start, calendar::floor(Period::hour, std::min(job.eligible, span.end + 3600)));
    return run;
}

bool is_counted_in_hours(protocol::TresCount tres) {
    return tres.id != protocol::tres_id::energy && tres.count < no_val64;
}

UsageSums::UsageSums(std::vector<Time> bounds, Time until, rollup::UsageRules rules)
    : bounds_(std::move(bounds)), rules_(rules) {
    span_ = span_of_periods(bounds_, until);
}

void UsageSums::add(const protocol::UsageLabels& labels, const storage::usage::Job& job) {
    const Span run = charged_part(job, span_, rules_);
    if (run.empty()) return;
    auto& periods = sums_[labels];
    for (auto bound = std::ranges::upper_bound(bounds_, run.start) - 1; *bound < run.end; ++bound) {
        const auto [entry, is_new] = periods.try_emplace(static_cast<u32>(bound - bounds_.begin()));
        if (is_new) check_group_count(++groups_, report_groups_max);
        storage::usage::TresCounts& sums = entry->second;
        for (const protocol::TresCount& tres : job.tres) {
            if (!is_counted_in_hours(tres)) continue;
            const auto found = std::ranges::find(sums, tres.id, &protocol::TresCount::id);
            auto& sum = found == sums.end() ? sums.emplace_back(protocol::TresCount{tres.id, 0}) : *found;
            rollup::grow(sum.count, rollup::use(job, tres, run & Span{bound[0], bound[1]}));
        }
    }
}

std::vector<protocol::UsageGroup> UsageSums::take_groups() {
    std::vector<protocol::UsageGroup> groups;
    groups.reserve(groups_);
    for (auto& [labels, periods] : sums_) {
        for (auto& [period, seconds] : periods) groups.push_back({labels, period, std::move(seconds)});
    }
    sums_.clear();
    return groups;
}

}  // namespace tally::reports
