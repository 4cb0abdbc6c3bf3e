#include "storage/cluster_name.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/error.hpp"

namespace tally::storage {
namespace {

/// What MariaDB's 64 characters leave beside the longest suffix, "_assoc_usage_month_table".
constexpr std::size_t name_bytes_max = 40;

/// slurmdbd pastes the name between quotes of both kinds, so with one of these it could not take the database back.
bool is_unsafe(unsigned char byte) {
    return byte < 0x20 || byte == 0x7f ||
           std::string_view("\"'`\\/").find(static_cast<char>(byte)) != std::string::npos;
}

}  // namespace

bool ClusterName::is_valid(std::string_view name) {
    return !name.empty() && name.size() <= name_bytes_max && std::ranges::none_of(name, is_unsafe);
}

ClusterName::ClusterName(std::string name) : name_(std::move(name)) {
    if (!is_valid(name_)) {
        throw protocol::Error(protocol::Code::invalid_argument,
                              fmt::format("'{}' cannot name a cluster: it takes 1 to {} bytes, and no quotes, slashes "
                                          "or control characters",
                                          name_.substr(0, 2 * name_bytes_max), name_bytes_max));
    }
}

}  // namespace tally::storage
