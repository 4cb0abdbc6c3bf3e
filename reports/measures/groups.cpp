#include "reports/measures/groups.hpp"

#include "reports/limits.hpp"

namespace tally::reports {

Groups::Groups(std::vector<Time> bounds, Time until)
    : bounds_(std::move(bounds)), span_(span_of_periods(bounds_, until)) {}

u32 Groups::number_of(const protocol::UsageLabels& labels, Time time) {
    constexpr std::size_t most = 100'000;
    const auto period = static_cast<u32>(std::ranges::upper_bound(bounds_, time) - bounds_.begin() - 1);
    const u32 number = numbers_.try_emplace({labels, period}, numbers_.size()).first->second;
    check_group_count(numbers_.size(), most);
    return number;
}

}  // namespace tally::reports
