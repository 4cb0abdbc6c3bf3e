#pragma once

#include "protocol/types.hpp"

/// Calls to munged at `socket` (empty for the default). They block, and throw Error with the cause.
namespace tally::daemon::munge {

struct Contents {
    u32 uid = 0;
    u32 gid = 0;
    std::string payload;
};

/// The socket that `AuthInfo` names, as `socket=PATH` or as a bare path.
std::string socket_in(std::string_view auth_info);

/// Refuses a credential that is forged, expired or has been seen before.
Contents decode(const std::string& socket, const std::string& credential);

std::string encode(const std::string& socket, const std::string& payload);

}  // namespace tally::daemon::munge
