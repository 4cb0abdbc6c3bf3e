#pragma once

#include <variant>

#include "protocol/accounts.hpp"
#include "protocol/clusters.hpp"
#include "protocol/resources.hpp"
#include "protocol/wire.hpp"

namespace tally::protocol {

enum class UpdateType : u16 {
    add_user = 1,
    add_assoc = 2,
    add_coordinator = 3,
    modify_user = 4,
    modify_assoc = 5,
    remove_user = 6,
    remove_assoc = 7,
    remove_coordinator = 8,
    add_qos = 9,
    remove_qos = 10,
    modify_qos = 11,
    add_wckey = 12,
    remove_wckey = 13,
    modify_wckey = 14,
    add_resource = 18,
    remove_resource = 19,
    modify_resource = 20,
    add_tres = 22,
    federations = 23,
};

/// Records of one kind that changed in one way. The type decides the kind.
struct Update {
    UpdateType type{};
    std::variant<std::vector<User>, std::vector<Association>, std::vector<Qos>, std::vector<Wckey>,
                 std::vector<Resource>, std::vector<Tres>, std::vector<Federation>>
        records;
};

template <>
void Codec<Update>::encode(Writer& wire, const Update& update);
template <>
void Codec<Update>::decode(Reader& wire, Update& update);

/// The body of the message that keeps a controller's cache current. It applies them in order.
using Updates = std::vector<Update>;

/// Queues one record, with the update before it if that is of the same type.
template <class Record>
void append(Updates& updates, UpdateType type, Record record) {
    if (updates.empty() || updates.back().type != type) updates.push_back({type, std::vector<Record>{}});
    std::get<std::vector<Record>>(updates.back().records).push_back(std::move(record));
}

}  // namespace tally::protocol
