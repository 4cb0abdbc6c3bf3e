#pragma once

#include <stdexcept>

#include "base/types.hpp"

/// The system's user database, which may be a directory that is slow, fails or hangs. A user who was found before is
/// answered from memory, and checked again in the background. Any other is looked up each time, so that a new account
/// works at once. Any thread may call these.
namespace tally::os {

/// The name service failed, or did not answer within 5 s. That says nothing of whether the user exists.
class NameServiceError : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Nothing if there is no such user. Throws NameServiceError.
std::optional<u32> unix_uid(const std::string& name);

/// Likewise. With `meanwhile` it does not throw, and waits only as long as a local file takes.
Text unix_name(u32 uid, const Text& meanwhile = std::nullopt);

/// The name, or else the number. It does not throw.
std::string user_label(u32 uid);

/// The names for which `unix_uid` has given this uid, such as both `ada` and `ada@example.org`. It never waits.
std::vector<std::string> names_of_uid(u32 uid);

/// Whether `unix_uid` would answer from memory.
bool is_known_user(const std::string& name);

}  // namespace tally::os
