#pragma once

#include "base/types.hpp"

/// Arithmetic that stops at the ends of its range.
namespace tally::rollup {

inline u64 plus(u64 left, u64 right) { return __builtin_add_overflow(left, right, &left) ? infinite64 : left; }
inline u64 minus(u64 left, u64 right) { return left > right ? left - right : 0; }
inline u64 times(u64 left, u64 right) { return __builtin_mul_overflow(left, right, &left) ? infinite64 : left; }
inline void grow(u64& total, u64 amount) { total = plus(total, amount); }
inline void shrink(u64& total, u64 amount) { total = minus(total, amount); }

}  // namespace tally::rollup
