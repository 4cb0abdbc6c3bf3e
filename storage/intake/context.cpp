#include "storage/intake/context.hpp"

#include <ctime>

#include "storage/rollup_marks.hpp"

namespace tally::storage::intake {
namespace {

/// Local hours begin on a quarter hour in every zone. The margin covers the time from here to the commit.
bool may_be_rolled_up(Time time) {
    constexpr Time quarter_hour = 900, margin = 30;
    return time < (std::time(nullptr) + margin) / quarter_hour * quarter_hour;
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
