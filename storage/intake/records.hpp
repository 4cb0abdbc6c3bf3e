#pragma once

#include <span>
#include <variant>

#include "protocol/controller.hpp"
#include "protocol/events.hpp"
#include "protocol/wire.hpp"
#include "storage/intake/context.hpp"

namespace tally::storage::intake {

/// A message from a controller's queue.
struct Record {
    protocol::MessageType type{};
    std::variant<protocol::JobStart, protocol::JobComplete, protocol::JobHeavy, protocol::JobSuspend,
                 protocol::StepStart, protocol::StepComplete, protocol::NodeState, protocol::Reservation,
                 protocol::ClusterTres>
        body;

    /// Set by storing a job's start: which of `send_script` and `send_env` the database lacks.
    u64 missing_texts = 0;
};

bool is_record(protocol::MessageType type);

/// Throws DecodeError.
Record decode_record(protocol::Packet packet, protocol::Version version);

/// Whether the record, when it comes alone, is as safe without a transaction: its writes, usually one, each bear being
/// repeated after a crash. That saves two round trips. Store it, then call `Context::commit_alone`.
bool needs_no_transaction(const Record& record, bool track_wckey);

/// Gives the rows that storing the records one by one would give, with a few bulk statements.
void store_records(Context& context, std::span<Record> records, bool track_wckey);

}  // namespace tally::storage::intake
