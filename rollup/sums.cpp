#include "rollup/arithmetic.hpp"
#include "rollup/saturating.hpp"

namespace tally::rollup {

using usage::Row;

UsageRows sum_into(const Periods& periods, const UsageRows& rows) {
    UsageRows sums;
    for (const Row& row : rows) {
        if (!periods.whole().contains(row.start)) continue;
        const Row blank{row.series, periods[periods.index_of(row.start)].start};
        if (sums.empty() || sums.back().key() != blank.key()) sums.push_back(blank);
        usage::Amounts& sum = sums.back().amounts;
        sum.count = std::max(sum.count, row.amounts.count);
        grow(sum.alloc, row.amounts.alloc);
        grow(sum.down, row.amounts.down);
        grow(sum.planned_down, row.amounts.planned_down);
        grow(sum.idle, row.amounts.idle);
        grow(sum.planned, row.amounts.planned);
        grow(sum.over, row.amounts.over);
    }
    return sums;
}

UsageRows merged(const UsageRows& some, const UsageRows& others) {
    UsageRows both(some.size() + others.size());
    std::ranges::merge(some, others, both.begin(), {}, &Row::key, &Row::key);
    return both;
}

Changes changes_between(const UsageRows& stored, const UsageRows& wanted) {
    Changes changes;
    auto old = stored.begin();
    for (const Row& row : wanted) {
        while (old != stored.end() && old->key() < row.key()) changes.removed.push_back(&*old++);
        const Row* before = old != stored.end() && old->key() == row.key() ? &*old++ : nullptr;
        if (before && before->amounts == row.amounts) continue;
        changes.written.push_back(&row);
        changes.replaced.push_back(before);
    }
    while (old != stored.end()) changes.removed.push_back(&*old++);
    return changes;
}

}  // namespace tally::rollup
