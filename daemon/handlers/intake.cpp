#include "daemon/handlers/intake.hpp"

#include "base/calendar.hpp"
#include "common/state/set_aside.hpp"
#include "daemon/handlers/registration.hpp"
#include "daemon/monitoring/intake_stalls.hpp"
#include "daemon/monitoring/metrics.hpp"
#include "storage/intake/decoded_record.hpp"
#include "storage/intake/store.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;
using storage::intake::RecordOutcome;

/// How long we wait before asking again for a script or environment. The controller's answer joins the end of its
/// queue, so asking sooner would only lengthen that.
constexpr Time text_request_seconds = 60;
constexpr std::size_t text_requests_kept = 100'000;

MessageType type_of(std::string_view message) {
    return message.size() < sizeof(MessageType) ? MessageType{} : split_packet(message).type;
}

std::string acknowledgement(MessageType type, Code code = Code::success, Text comment = std::nullopt) {
    return code_reply(type, code, std::move(comment)).head.substr(length_bytes);
}

/// The requests, other than records, that a controller puts in its queue.
bool is_queued_request(MessageType type) {
    return type == MessageType::modify_job || type == MessageType::register_ctld || type == MessageType::cluster_tres;
}

void count_stored(const std::vector<RecordOutcome>& outcomes) {
    const auto stored = std::ranges::count(outcomes, RecordOutcome::Kind::stored, &RecordOutcome::kind);
    if (stored > 0) metrics::count_batch(static_cast<std::size_t>(stored));
    const Time now = calendar::now();
    for (const RecordOutcome& outcome : outcomes) {
        // Starts are sent again long after the event, so only ends show a delay.
        if (outcome.ended) metrics::count_intake_lag(now - outcome.ended);
    }
}

/// Words the replies to a controller's messages, in their order. Each run of records is stored in one transaction.
class Intake {
public:
    /// Without `answer`, every message is taken for a record.
    explicit Intake(Call& call, AnswerRequest answer = nullptr)
        : call_(call), session_(call.session), answer_(answer) {}

    /// Adds one reply for each message, but stops after a request that failed. If it throws, those in `replies` hold.
    void take(std::span<const std::string_view> messages) try {
        health::IntakeAttempt attempt(session_.cluster);
        adopt_controller(call_);
        for (const std::string_view message : messages) {
            if (answer_ && is_queued_request(type_of(message))) {
                store_gathered();
                if (!answer_request(message)) return;
            } else {
                gathered_.push_back({message, session_.version, now_});
            }
        }
        store_gathered();
        attempt.succeed();
    } catch (const Error& error) {
        // The cluster's tables are gone, so it must be added again before the next try.
        if (storage::fault_of(error) == storage::Fault::missing) session_.registration.reset();
        metrics::count_deferred(messages.size() - replies.size());
        throw;
    }

    std::vector<std::string> replies;

private:
    /// False if it failed, so that the messages behind it must wait.
    bool answer_request(std::string_view message) {
        replies.push_back(answer_(call_, split_packet(message)).head.substr(length_bytes));
        const Packet reply = split_packet(replies.back());
        return reply.type != MessageType::rc || decode<ReturnCode>(reply.body, session_.version).code == Code::success;
    }

    void store_gathered() {
        if (gathered_.empty()) return;
        storage::Connection& db = call_.own_connection();
        auto [outcomes, updates, failure] =
            storage::intake::store(db, call_.cluster(), gathered_, call_.config().rollup.track_wckey);
        publish_commit(call_.services, db, std::move(updates));
        count_stored(outcomes);
        for (std::size_t at = 0; at < outcomes.size(); ++at) {
            if (outcomes[at].kind == RecordOutcome::Kind::deferred) std::rethrow_exception(failure);
            if (outcomes[at].kind == RecordOutcome::Kind::rejected)
                set_aside(gathered_[at].packet, outcomes[at].reason);
            replies.push_back(reply_to(type_of(gathered_[at].packet), outcomes[at]));
        }
        gathered_.clear();
    }

    /// A start that was set aside is answered for job 0, which is none that the controller knows.
    std::string reply_to(MessageType type, const RecordOutcome& outcome) {
        if (type != MessageType::job_start) return acknowledgement(type);
        JobStartReply reply = outcome.job;
        if (outcome.env_hash && should_request('e' + *outcome.env_hash)) reply.flags |= job_reply_flag::send_env;
        if (outcome.script_hash && should_request('s' + *outcome.script_hash))
            reply.flags |= job_reply_flag::send_script;
        return packet(MessageType::id_rc, session_.version, reply);
    }

    /// Remembered for the connection alone: if our reply is lost, so is the connection, and we ask again.
    bool should_request(const std::string& key) {
        if (session_.texts_requested.size() >= text_requests_kept) session_.texts_requested.clear();
        Time& last = session_.texts_requested[key];
        if (now_ - last < text_request_seconds) return false;
        last = now_;
        return true;
    }

    void set_aside(std::string_view message, const std::string& reason) {
        const MessageType type = type_of(message);
        metrics::count_set_aside();
        try {
            const auto file = common::write_set_aside(
                call_.config().state_dir, {session_.cluster, session_.version, now_, reason, std::string(message)});
            log::error("cannot store a {} of cluster {}: {}. It is set aside as {}; see tallyctl records", name(type),
                       session_.cluster, reason, file.string());
        } catch (const std::exception& error) {
            log::error("cannot store a {} of cluster {}: {}. It is lost, because StateDir cannot take it: {}",
                       name(type), session_.cluster, reason, error.what());
        }
    }

    Call& call_;
    Session& session_;
    const AnswerRequest answer_;
    const Time now_ = calendar::now();
    std::vector<storage::intake::Record> gathered_;
};

/// The batch's time is counted under its own type.
void count_nested(Call& call, std::span<const std::string_view> messages) {
    std::map<MessageType, u32> counts;
    for (const std::string_view message : messages) {
        if (storage::intake::is_record(type_of(message))) ++counts[type_of(message)];
    }
    for (const auto& [type, count] : counts)
        call.services.statistics.count_requests(type, call.session.identity.uid, {}, count);
}

}  // namespace

Reply take_record(Call& call, Packet record) {
    // Only a known controller has a queue that a refusal would block.
    if (!call.session.registration) storage::intake::decode_record(record, call.session.version);
    const std::string message = encoded(record.type, call.session.version).append(record.body);
    Intake intake(call);
    intake.take(std::array<std::string_view, 1>{message});
    return {encoded(Bytes{intake.replies.at(0)}, call.session.version)};
}

Reply take_batch(Call& call, const Batch& batch, AnswerRequest answer) {
    std::vector<std::string_view> messages;
    for (const Bytes& message : items(batch.items)) messages.push_back(message.view);
    Intake intake(call, answer);
    try {
        intake.take(messages);
        count_nested(call, messages);
    } catch (const Error& error) {
        const std::size_t stored = intake.replies.size();
        if (stored == messages.size()) throw;
        log::error("cluster {} must keep {} records for now: {}", call.session.cluster, messages.size() - stored,
                   error.what());
        intake.replies.push_back(acknowledgement(type_of(messages[stored]), error.code(), error.what()));
    }
    Batch replies;
    for (const std::string& reply : intake.replies) replies.items->push_back({reply});
    return {frame(MessageType::got_mult_msg, call.session.version, replies)};
}

ListOf<JobStartReply> take_job_starts(Call& call, const ListOf<JobStart>& starts) {
    const Version version = call.session.version;
    std::vector<std::string> messages;
    for (const JobStart& start : items(starts.items))
        messages.push_back(packet(MessageType::job_start, version, start));
    Intake intake(call);
    intake.take(std::vector<std::string_view>(messages.begin(), messages.end()));
    ListOf<JobStartReply> replies;
    for (const std::string& reply : intake.replies)
        replies.items->push_back(decode<JobStartReply>(split_packet(reply).body, version));
    return replies;
}

}  // namespace tally::daemon
