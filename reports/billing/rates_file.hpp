#pragma once

#include <string_view>

#include "base/types.hpp"

/// Prices. No floating point is involved, so a bill comes out the same everywhere.
namespace tally::reports {

/// Hundredths of the currency.
using Money = unsigned __int128;

struct Rate {
    std::string tres;  ///< As the file has it.
    u64 nanos = 0;     ///< The price of one TRES-hour, in billionths.
    int line = 0;
};

/// Reads a table of TRES and rates as people and spreadsheets save it. Throws, naming `file`, the line and the cause.
std::vector<Rate> parse_rates(std::string_view text, const std::string& file);

/// Rounded to the nearest hundredth, and a half upwards.
Money cost_of(u64 tres_seconds, u64 rate_nanos);

std::string format_money(Money amount);

/// With two decimals, or as many more as it needs.
std::string format_rate(u64 nanos);

}  // namespace tally::reports
