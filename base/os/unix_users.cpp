#include "base/os/unix_users.hpp"

#include <pwd.h>

#include <cerrno>

namespace tally::os {
namespace {

struct Entry {
    std::string name;
    u32 uid;
};

std::optional<Entry> look_up(auto get, auto key) {
    std::string buffer(4096, '\0');
    passwd entry{};
    passwd* found = nullptr;
    while (get(key, &entry, buffer.data(), buffer.size(), &found) == ERANGE) buffer.resize(2 * buffer.size());
    return found ? std::optional(Entry{found->pw_name, found->pw_uid}) : std::nullopt;
}

}  // namespace

Text unix_name(u32 uid) {
    const auto entry = look_up(::getpwuid_r, uid);
    return entry ? Text(entry->name) : std::nullopt;
}

std::optional<u32> unix_uid(const std::string& name) {
    const auto entry = look_up(::getpwnam_r, name.c_str());
    return entry ? std::optional(entry->uid) : std::nullopt;
}

}  // namespace tally::os
