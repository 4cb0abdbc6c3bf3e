#pragma once

#include <string_view>

#include "base/types.hpp"

namespace tally::protocol {

inline constexpr std::size_t hosts_max = 1 << 20;

/// The names in a list such as "gpu[01-03,7],rack[1-2]n[1-4],login", in order.
/// Throws Error if it is malformed or names more than `hosts_max`.
std::vector<std::string> expand_hostlist(std::string_view list);

struct IndexRange {
    u64 first = 0;
    u64 last = 0;

    bool operator==(const IndexRange&) const = default;
};

/// The ranges in a node index such as "0-3,7". Anything else is passed over.
std::vector<IndexRange> parse_node_index(std::string_view text);

}  // namespace tally::protocol
