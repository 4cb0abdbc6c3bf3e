#pragma once

#include <algorithm>

#include "base/types.hpp"

namespace tally {

/// Later than any record, and safe to add to.
inline constexpr Time for_ever = Time{1} << 60;

/// The seconds from `start` up to, but without, `end`.
struct Span {
    Time start = 0;
    Time end = 0;

    bool empty() const { return end <= start; }
    u64 seconds() const { return empty() ? 0 : end - start; }
    bool contains(Time time) const { return start <= time && time < end; }
    bool operator==(const Span&) const = default;

    /// The seconds in both.
    Span operator&(Span other) const { return {std::max(start, other.start), std::min(end, other.end)}; }

    /// The shortest span that holds both.
    Span operator|(Span other) const {
        if (empty() || other.empty()) return empty() ? other : *this;
        return {std::min(start, other.start), std::max(end, other.end)};
    }
};

}  // namespace tally
