#include "protocol/tres.hpp"

#include "protocol/layout.hpp"

namespace tally::protocol {

void layout(auto& wire, Is<Tres> auto& tres) {
    wire("alloc_secs", tres.alloc_secs);
    wire("count", tres.count);
    wire("id", tres.id);
    wire("name", tres.name);
    wire("type", tres.type);
}

void layout(auto& wire, Is<TresQuery> auto& query) {
    wire("count", query.count);
    wire("format", query.format);
    wire("ids", query.ids);
    wire("names", query.names);
    wire("types", query.types);
    wire("with_deleted", query.with_deleted);
}

template struct Codec<Tres>;
template struct Codec<TresQuery>;

}  // namespace tally::protocol
