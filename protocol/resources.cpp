#include "protocol/resources.hpp"

#include "protocol/layout.hpp"

namespace tally::protocol {

void layout(auto& wire, Is<ResourceShare> auto& share) {
    wire("cluster", share.cluster);
    wire("allowed", share.allowed);
}

void layout(auto& wire, Is<Resource> auto& resource) {
    wire("shares", resource.shares);
    wire("share_mark", resource.share_mark);
    if (resource.share_mark != no_val) wire("share", resource.share);
    wire("count", resource.count);
    wire("description", resource.description);
    wire("flags", resource.flags);
    wire("id", resource.id);
    wire("manager", resource.manager);
    wire("name", resource.name);
    wire("allocated", resource.allocated);
    wire("last_consumed", resource.last_consumed);
    wire("server", resource.server);
    wire("type", resource.type);
    wire("last_update", resource.last_update);
}

void layout(auto& wire, Is<ResourceQuery> auto& query) {
    wire("clusters", query.clusters);
    wire("descriptions", query.descriptions);
    wire("flags", query.flags);
    wire("format", query.format);
    wire("ids", query.ids);
    wire("managers", query.managers);
    wire("names", query.names);
    wire("allowed", query.allowed);
    wire("servers", query.servers);
    wire("types", query.types);
    wire("with_deleted", query.with_deleted);
    wire("with_clusters", query.with_clusters);
}

template struct Codec<ResourceShare>;
template struct Codec<Resource>;
template struct Codec<ResourceQuery>;

}  // namespace tally::protocol
