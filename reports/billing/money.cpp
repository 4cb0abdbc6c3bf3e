#include "reports/billing/money.hpp"

#include <fmt/format.h>

namespace tally::reports {

Money cost_of(u64 tres_seconds, u64 rate_nanos) {
    constexpr u64 divisor = 3600 * nanos_per_unit / 100;
    return (Money{tres_seconds} * rate_nanos + divisor / 2) / divisor;
}

std::string format_money(Money amount) { return fmt::format("{}.{:02}", amount / 100, static_cast<int>(amount % 100)); }

std::string format_rate(u64 nanos) {
    std::string text = fmt::format("{}.{:09}", nanos / nanos_per_unit, nanos % nanos_per_unit);
    return text.erase(std::max(text.find_last_not_of('0') + 1, text.find('.') + 3));
}

}  // namespace tally::reports
