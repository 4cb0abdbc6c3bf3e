#include "protocol/audit.hpp"

#include "protocol/layout.hpp"

namespace tally::protocol {

void layout(auto& wire, Is<AuditEntry> auto& entry) {
    wire("accounts", entry.accounts);
    wire("action", entry.action);
    wire("actor", entry.actor);
    wire("clusters", entry.clusters);
    wire("id", entry.id);
    wire("info", entry.info);
    wire("time", entry.time);
    wire("users", entry.users);
    wire("where", entry.where);
}

void layout(auto& wire, Is<AuditQuery> auto& query) {
    wire("accounts", query.accounts);
    wire("actions", query.actions);
    wire("actors", query.actors);
    wire("clusters", query.clusters);
    wire("format", query.format);
    wire("ids", query.ids);
    wire("infos", query.infos);
    wire("names", query.names);
    wire("end", query.end);
    wire("start", query.start);
    wire("users", query.users);
    wire("with_assoc_info", query.with_assoc_info);
}

template struct Codec<AuditEntry>;
template struct Codec<AuditQuery>;

}  // namespace tally::protocol
