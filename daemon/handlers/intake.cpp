#include "daemon/handlers/intake.hpp"

#include "base/calendar.hpp"
#include "common/state/set_aside.hpp"
#include "daemon/handlers/registration.hpp"
#include "daemon/monitoring/metrics.hpp"
#include "daemon/requests/dispatcher.hpp"
#include "storage/db/retries.hpp"
#include "storage/intake/records.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;
using storage::intake::Record;

/// The answer to a request for a text joins the end of the queue, so asking again sooner would only lengthen it.
constexpr Time text_request_seconds = 60;
constexpr std::size_t text_requests_kept = 100'000;

bool can_never_be_stored(const Error& error) {
    return storage::fault_of(error) == storage::Fault::bad_data || error.code() == Code::invalid_argument;
}

MessageType type_of(std::string_view message) {
    return message.size() < sizeof(MessageType) ? MessageType{} : split_packet(message).type;
}

std::string acknowledgement(MessageType type, Code code = Code::success, Text comment = std::nullopt) {
    return code_reply(type, code, std::move(comment)).head.substr(length_bytes);
}

void count_committed(std::span<const Record> run) {
    metrics::count_batch(run.size());
    const Time now = calendar::now();
    for (const Record& record : run) {
        // Starts are sent again long after the event, so only ends show a delay.
        if (const auto* job = std::get_if<JobComplete>(&record.body)) metrics::count_intake_lag(now - job->end_time);
        if (const auto* step = std::get_if<StepComplete>(&record.body)) metrics::count_intake_lag(now - step->end_time);
    }
}

/// Answers messages in order, and stores each run of records in one transaction.
class Intake {
public:
    explicit Intake(Call& call) : call_(call), session_(call.session) {}

    /// One reply for each message. If it throws, those in `replies` still hold.
    void take(std::span<const std::string_view> messages) try {
        adopt_controller(call_);
        records_.reserve(messages.size());
        for (const std::string_view message : messages) {
            if (!take_message(message)) return;
        }
        store_gathered();
    } catch (const Error&) {
        metrics::count_deferred(messages.size() - replies.size());
        throw;
    }

    std::vector<std::string> replies;

private:
    /// False if the messages behind this one must wait.
    bool take_message(std::string_view message) {
        try {
            const Packet packet = split_packet(message);
            if (storage::intake::is_record(packet.type)) {
                records_.push_back(storage::intake::decode_record(packet, session_.version));
                messages_.push_back(message);
                return true;
            }
            if (packet.type != MessageType::modify_job && packet.type != MessageType::register_ctld &&
                packet.type != MessageType::cluster_tres) {
                throw DecodeError("it does not belong in a controller's queue");
            }
        } catch (const DecodeError& error) {
            store_gathered();
            set_aside(message, error.what());
            return true;
        }
        store_gathered();
        replies.push_back(answer(call_, split_packet(message)).head.substr(length_bytes));
        const Packet reply = split_packet(replies.back());
        return reply.type != MessageType::rc || decode<ReturnCode>(reply.body, session_.version).code == Code::success;
    }

    void store_gathered() {
        if (!records_.empty()) store(0, records_.size());
        records_.clear();
        messages_.clear();
    }

    /// Halves a run that cannot be stored until the record at fault stands alone.
    void store(std::size_t first, std::size_t count) {
        const std::span<Record> run = std::span(records_).subspan(first, count);
        try {
            if (count > 1 || !store_alone(run)) store_together(run);
        } catch (const Error& error) {
            // Its tables are gone, so the cluster must be added again before the next try.
            if (storage::fault_of(error) == storage::Fault::missing) session_.registration.reset();
            if (!can_never_be_stored(error)) throw;
            if (count == 1) return set_aside(messages_[first], error.what());
            store(first, count / 2);
            return store(first + count / 2, count - count / 2);
        }
        count_committed(run);
        for (const Record& record : run) replies.push_back(reply_to(record));
    }

    void store_together(std::span<Record> run) {
        call_.commit_now([&](storage::Change& change) {
            storage::intake::Context context(change, call_.cluster());
            storage::intake::store_records(context, run, call_.config().rollup.track_wckey);
        });
    }

    /// False if the record needs a transaction, or must be redone.
    bool store_alone(std::span<Record> one) {
        if (call_.session.admin_transaction ||
            !storage::intake::needs_no_transaction(one.front(), call_.config().rollup.track_wckey))
            return false;
        try {
            storage::Change change{call_.db(), "", now_};
            storage::intake::Context context(change, call_.cluster());
            storage::intake::store_records(context, one, false);
            context.commit_alone();
            return true;
        } catch (const storage::DbError& error) {
            if (error.fault() != storage::Fault::conflict) throw;
            ++storage::retries;
            log::warning("{}; storing the record again", error.what());
            return false;
        }
    }

    std::string reply_to(const Record& record) {
        const auto* start = std::get_if<JobStart>(&record.body);
        if (!start) return acknowledgement(record.type);
        JobStartReply reply{start->job_id, start->db_index};
        if ((record.missing_texts & job_reply_flag::send_env) && should_request('e' + *start->env_hash))
            reply.flags |= job_reply_flag::send_env;
        if ((record.missing_texts & job_reply_flag::send_script) && should_request('s' + *start->script_hash))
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
        // Job 0 is none that the controller knows, so the reply has no effect there.
        replies.push_back(type == MessageType::job_start ? packet(MessageType::id_rc, session_.version, JobStartReply{})
                                                         : acknowledgement(type));
    }

    Call& call_;
    Session& session_;
    const Time now_ = calendar::now();
    std::vector<Record> records_;
    std::vector<std::string_view> messages_;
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

Reply take_batch(Call& call, const Batch& batch) {
    std::vector<std::string_view> messages;
    for (const Bytes& message : items(batch.items)) messages.push_back(message.view);
    Intake intake(call);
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
