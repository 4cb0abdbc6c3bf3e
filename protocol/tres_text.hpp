#pragma once

#include <string_view>

#include "base/types.hpp"

/// TRES as Slurm stores and sends them: "1=8,2=2048,1001=2".
namespace tally::protocol {

struct TresCount {
    u32 id = 0;
    u64 count = 0;

    bool operator==(const TresCount&) const = default;
};

/// In the order written. Anything that is not ID=COUNT is passed over; a count of -1 is `infinite64`.
std::vector<TresCount> parse_tres(std::string_view text);

std::string format_tres(const std::vector<TresCount>& counts);

std::optional<u64> find_tres(std::string_view text, u32 id);

/// Appends ",ID=COUNT", without the comma if `text` is empty.
void append_tres(std::string& text, u32 id, u64 count);

}  // namespace tally::protocol
