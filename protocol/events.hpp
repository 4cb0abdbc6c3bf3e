#pragma once

#include "protocol/tres.hpp"

namespace tally::protocol {

enum class EventType : u16 { all, cluster, node };

/// A period in which a node was down, or a cluster had a certain size.
struct Event {
    Text cluster;
    Text cluster_nodes;
    EventType type = EventType::all;
    Text node_name;
    Time start = 0;
    Time end = 0;
    Text reason;
    u32 reason_uid = no_val;
    u32 state = no_val;
    Text tres;
};

namespace event_query_flag {
inline constexpr u32 open = 1 << 0;
}

struct EventQuery {
    List<std::string> clusters;
    u32 flags = 0;
    u32 cpus_max = 0;
    u32 cpus_min = 0;
    EventType type = EventType::all;
    List<std::string> format;
    Text nodes;
    Time end = 0;
    Time start = 0;
    List<std::string> reasons;
    List<std::string> reason_uids;
    List<std::string> states;
};

/// The cloud instance on which a node ran.
struct Instance {
    Text cluster;
    Text extra;
    Text id;
    Text type;
    Text node_name;
    Time end = no_val;
    Time start = no_val;
};

struct InstanceQuery {
    List<std::string> clusters;
    List<std::string> extras;
    List<std::string> format;
    List<std::string> ids;
    List<std::string> types;
    Text nodes;
    Time end = 0;
    Time start = 0;
};

struct Reservation {
    Text assocs;
    Text cluster;
    Text comment;
    u64 flags = no_val64;
    u32 id = no_val;
    Text name;
    Text nodes;
    Text node_inx;
    Time end = 0;
    Time force = 0;
    Time start = 0;
    Time previous_start = 0;
    Text tres;
    List<Tres> tres_usage;
    double unused_wall = 0;
};

struct ReservationQuery {
    List<std::string> clusters;
    u64 flags = 0;
    List<std::string> format;
    List<std::string> ids;
    List<std::string> names;
    Text nodes;
    Time end = 0;
    Time start = 0;
    u16 with_usage = 0;
};

}  // namespace tally::protocol
