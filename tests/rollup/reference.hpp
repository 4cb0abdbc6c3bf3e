#pragma once

#include "rollup/arithmetic.hpp"

namespace tally::test {

/// A small, crowded history in which everything overlaps with everything.
rollup::usage::Records random_records(unsigned seed, Span span);

/// The rules of docs/rollup.md, applied one second at a time. It shares no code with the engine.
rollup::Usage usage_by_the_second(const rollup::usage::Records& records, const Periods& hours,
                                  rollup::UsageRules rules);

}  // namespace tally::test
