#pragma once

#include "base/types.hpp"

/// Amounts of money. No floating point is involved, so a bill comes out the same everywhere.
namespace tally::reports {

/// Hundredths of the currency.
using Money = unsigned __int128;

/// A rate is the price of one TRES-hour, in billionths of the currency.
inline constexpr u64 nanos_per_unit = 1'000'000'000;

/// Rounded to the nearest hundredth, and a half upwards.
Money cost_of(u64 tres_seconds, u64 rate_nanos);

std::string format_money(Money amount);

/// With two decimals, or as many more as it needs.
std::string format_rate(u64 nanos);

}  // namespace tally::reports
