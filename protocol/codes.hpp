#pragma once

#include "protocol/types.hpp"

namespace tally::protocol {

/// Slurm's return codes. Clients turn them into their own messages.
enum class Code : u32 {
    success = 0,
    error = 0xffff'ffff,
    invalid_argument = 22,
    access_denied = 2002,
    db_connection = 7000,
};

}  // namespace tally::protocol
