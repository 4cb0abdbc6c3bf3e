#pragma once

#include "base/types.hpp"

/// Calls to munged at `socket` (empty for the default). They block, and throw Error with the cause.
namespace tally::common::munge {

struct Contents {
    u32 uid = 0;
    u32 gid = 0;
    std::string payload;
};

/// Refuses a credential that is forged, expired or has been seen before.
Contents decode(const std::string& socket, const std::string& credential);

std::string encode(const std::string& socket, const std::string& payload);

}  // namespace tally::common::munge
