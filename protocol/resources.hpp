#pragma once

#include "protocol/qos.hpp"

namespace tally::protocol {

namespace resource_flag {
inline constexpr u32 absolute = 1 << 0;
inline constexpr u32 shared_pool = 1 << 1;
}  // namespace resource_flag

/// How much of a resource one cluster may use: per cent, or a count if the resource is absolute.
struct ResourceShare {
    Text cluster;
    u32 allowed = no_val;
};

/// Something that clusters share, such as the licences of a server.
struct Resource {
    List<ResourceShare> shares;
    u32 share_mark = no_val;  ///< 0 if `share` follows.
    ResourceShare share;      ///< In an update, the receiver's share.
    u32 count = no_val;
    Text description;
    u32 flags = flag_edit::not_set;
    u32 id = no_val;
    Text manager;
    Text name;
    u32 allocated = no_val;
    u32 last_consumed = no_val;
    Text server;
    u32 type = 0;
    Time last_update = 0;
};

struct ResourceQuery {
    List<std::string> clusters;
    List<std::string> descriptions;
    u32 flags = flag_edit::not_set;
    List<std::string> format;
    List<std::string> ids;
    List<std::string> managers;
    List<std::string> names;
    List<std::string> allowed;
    List<std::string> servers;
    List<std::string> types;
    u16 with_deleted = 0;
    u16 with_clusters = 0;
};

}  // namespace tally::protocol
