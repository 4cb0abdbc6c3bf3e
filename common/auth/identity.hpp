#pragma once

#include "base/types.hpp"

namespace tally::common {

/// Who a credential proves its bearer to be.
struct Identity {
    u32 uid = no_val;
    Text name = std::nullopt;  ///< Only if the credential vouches for it; else the system's user database knows.
};

}  // namespace tally::common
