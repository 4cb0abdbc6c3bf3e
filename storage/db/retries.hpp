#pragma once

#include <atomic>
#include <cstdint>

namespace tally::storage {

/// How often this process has redone work after a deadlock or a lock wait that timed out.
inline std::atomic<std::uint64_t> retries = 0;

}  // namespace tally::storage
