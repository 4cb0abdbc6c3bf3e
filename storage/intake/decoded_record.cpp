#include "storage/intake/decoded_record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "protocol/k12.hpp"

namespace tally::storage::intake {

using namespace protocol;

namespace {

using Body = decltype(DecodedRecord::body);

/// slurmdbd stores these fields in this form, and tools that read its tables may rely on it.
void replace_double_quotes(std::initializer_list<Text*> texts) {
    for (Text* text : texts) {
        if (*text) std::ranges::replace(**text, '"', '`');
    }
}

/// As later controllers name a script or environment: the number of the hash plugin, and the hash.
std::string hash_of(std::string_view text) {
    constexpr std::size_t hash_bytes = 32;
    const std::string hash = kt128(text, "", hash_bytes);
    return fmt::format("2:{:02x}", fmt::join(std::vector<u8>(hash.begin(), hash.end()), ""));
}

template <class T>
void read_body(Reader& wire, Body& body) {
    T& record = body.emplace<T>();
    wire.read(record);
    if constexpr (std::same_as<T, JobStart>) {
        replace_double_quotes({&record.account, &record.constraints, &record.container, &record.licenses,
                               &record.mcs_label, &record.name, &record.wckey, &record.work_dir});
        record.state &= ~job_state::unsent;
        if (record.script) record.script_hash = hash_of(*record.script);
        if (record.env) record.env_hash = hash_of(*record.env);
    } else if constexpr (std::same_as<T, StepStart>) {
        replace_double_quotes({&record.container});
    }
}

auto reader_for(MessageType type) -> void (*)(Reader&, Body&) {
    switch (type) {
        case MessageType::job_start: return read_body<JobStart>;
        case MessageType::job_complete: return read_body<JobComplete>;
        case MessageType::job_heavy: return read_body<JobHeavy>;
        case MessageType::job_suspend: return read_body<JobSuspend>;
        case MessageType::step_start: return read_body<StepStart>;
        case MessageType::step_complete: return read_body<StepComplete>;
        case MessageType::node_state: return read_body<NodeState>;
        case MessageType::flush_jobs: return read_body<ClusterTres>;
        case MessageType::add_resv:
        case MessageType::modify_resv:
        case MessageType::remove_resv: return read_body<Reservation>;
        default: return nullptr;
    }
}

}  // namespace

bool is_record(MessageType type) { return reader_for(type) != nullptr; }

DecodedRecord decode_record(Packet packet, Version version) {
    if (!is_record(packet.type)) throw DecodeError("it does not belong in a controller's queue");
    DecodedRecord record{.type = packet.type, .version = version};
    Reader wire(packet.body, version);
    reader_for(packet.type)(wire, record.body);
    return record;
}

}  // namespace tally::storage::intake
