#include "protocol/updates.hpp"

namespace tally::protocol {
namespace {

/// An empty list of the kind that goes with a type.
std::optional<decltype(Update::records)> records_for(UpdateType type) {
    using enum UpdateType;
    switch (type) {
        case add_user:
        case modify_user:
        case remove_user:
        case add_coordinator:
        case remove_coordinator: return std::vector<User>{};
        case add_assoc:
        case modify_assoc:
        case remove_assoc: return std::vector<Association>{};
        case add_qos:
        case modify_qos:
        case remove_qos: return std::vector<Qos>{};
        case add_wckey:
        case modify_wckey:
        case remove_wckey: return std::vector<Wckey>{};
        case add_resource:
        case modify_resource:
        case remove_resource: return std::vector<Resource>{};
        case add_tres: return std::vector<Tres>{};
        case federations: return std::vector<Federation>{};
    }
    return std::nullopt;
}

}  // namespace

template <>
void Codec<Update>::encode(Writer& wire, const Update& update) {
    wire("type", update.type);
    std::visit([&](const auto& records) { wire("records", records); }, update.records);
}

template <>
void Codec<Update>::decode(Reader& wire, Update& update) {
    wire("type", update.type);
    auto empty = records_for(update.type);
    wire.require(empty.has_value(), "names no known update");
    update.records = std::move(*empty);
    std::visit([&](auto& records) { wire("records", records); }, update.records);
}

}  // namespace tally::protocol
