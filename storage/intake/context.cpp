#include "storage/intake/context.hpp"

#include "base/calendar.hpp"
#include "storage/usage/marks.hpp"

namespace tally::storage::intake {
namespace {

/// The margin covers the time from here to the commit, a lock wait included.
bool may_be_rolled_up(Time time) {
    constexpr Time margin = 30;
    return time < calendar::floor(Period::hour, calendar::now() + margin);
}

}  // namespace

void Context::usage_changed(Time time) {
    if (time <= 0) return;

    if (earliest_change_) {
        *earliest_change_ = std::min(*earliest_change_, time);
        return;
    }
    earliest_change_ = std::make_shared<Time>(time);
    change.before_commit.emplace_back([name = cluster, earliest = earliest_change_](Change& ending) {
        if (may_be_rolled_up(*earliest)) rewind_rollup(ending.db, name, *earliest);
    });
}

}  // namespace tally::storage::intake
