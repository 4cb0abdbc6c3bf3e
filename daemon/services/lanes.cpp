#include "daemon/services/lanes.hpp"

#include "common/state/journal/bodies.hpp"
#include "common/state/journal/drain.hpp"
#include "common/state/queued_messages.hpp"
#include "daemon/monitoring/health.hpp"
#include "daemon/monitoring/intake_stalls.hpp"
#include "daemon/monitoring/metrics.hpp"
#include "daemon/services/services.hpp"

namespace tally::daemon {
namespace {

using namespace std::chrono_literals;
using common::journal::Entry, common::journal::JournalError;
using storage::intake::Record, storage::intake::RecordOutcome, storage::intake::StoreResult;

void count_outcomes(const std::vector<RecordOutcome>& outcomes) {
    const auto stored = std::ranges::count(outcomes, RecordOutcome::Kind::stored, &RecordOutcome::kind);
    if (stored > 0) metrics::count_batch(static_cast<std::size_t>(stored));
    const Time now = calendar::now();
    for (const RecordOutcome& outcome : outcomes) {
        if (outcome.kind == RecordOutcome::Kind::rejected) metrics::count_set_aside();
        // Starts are sent again long after the event, so only ends show a delay.
        if (outcome.ended) metrics::count_intake_lag(now - outcome.ended);
    }
}

}  // namespace

Lanes::Lane& Lanes::lane_of(const std::string& cluster) {
    const std::scoped_lock lock(mutex_);
    if (stopped_) throw protocol::Error(protocol::Code::db_connection, "tallydbd is stopping");
    const auto [entry, is_new] = lanes_.try_emplace(cluster);
    Lane& lane = entry->second;
    if (is_new)
        lane.thread = std::jthread([this, cluster, &lane](const std::stop_token& stop) { run(cluster, lane, stop); });
    return lane;
}

Lanes::Outcomes Lanes::take(const storage::ClusterName& cluster, std::span<const Record> messages) {
    const std::shared_ptr<Journal> journal = services_.journal.get();
    try {
        if (journal && services_.journal.takes_records()) return append_and_wait(*journal, cluster.str(), messages);
    } catch (const JournalError& error) {
        services_.journal.report(journal, error);
    }
    // Records must be stored in order, so these cannot pass any that wait.
    if (services_.journal.waiting_records(cluster.str()) > 0)
        throw protocol::Error(protocol::Code::db_connection,
                              "the journal takes no more, and older records wait in it for the database");
    return store_at_once(cluster, messages);
}

Lanes::Outcomes Lanes::append_and_wait(Journal& journal, const std::string& cluster, std::span<const Record> messages) {
    const Entry entry = common::journal::entry_of_records(cluster, messages);
    Lane& lane = lane_of(cluster);
    std::unique_lock lock(lane.mutex);
    const bool older_wait = journal.lane(cluster).waiting > 0;
    const u64 id = journal.append(entry, services_.loaded.get()->config.journal_bytes);
    std::future<Outcomes> outcomes;
    if (!older_wait) {
        if (std::exchange(lane.awaited, id) != 0) lane.outcomes.set_value(std::nullopt);
        outcomes = (lane.outcomes = {}).get_future();
    }
    lane.has_work = true;
    lock.unlock();
    lane.changed.notify_all();
    if (!older_wait && outcomes.wait_for(limits::commit_patience) == std::future_status::ready) {
        if (Outcomes stored = outcomes.get()) return stored;
    }
    journal.acknowledge(cluster, id);
    return std::nullopt;
}

StoreResult Lanes::store_with(const std::string& cluster,
                              const std::function<StoreResult(storage::Connection&)>& store) try {
    health::IntakeAttempt attempt(cluster);
    const Places::Place place = services_.storing.take();
    const storage::Pool::Lease db = services_.pool.acquire();
    db->limit_lock_waits(limits::lock_wait);
    services_.journal.meet(*db);
    services_.registrations.store_claim(*db, cluster);
    StoreResult result = store(*db);
    publish_commit(services_, *db, std::exchange(result.updates, {}));
    count_outcomes(result.outcomes);
    if (result.failure && result.outcomes.front().kind == RecordOutcome::Kind::deferred)
        std::rethrow_exception(result.failure);
    if (!result.failure) attempt.succeed();
    return result;
} catch (const storage::DbError& error) {
    // The cluster's tables are gone, so it must be added again before the next try.
    if (error.fault() == storage::Fault::missing) services_.registrations.repeat_claim(cluster);
    throw;
}

StoreResult Lanes::store_at_once(const storage::ClusterName& cluster, std::span<const Record> messages) {
    return store_with(cluster.str(), [&](storage::Connection& db) {
        const auto note_missed = [&](storage::Change&) { services_.journal.note_missed(); };
        return common::store_queued(db, cluster, messages, services_.loaded.get()->config, {.begin = note_missed});
    });
}

/// False if nothing waits.
bool Lanes::store_next(Journal& journal, const std::string& cluster, Lane& lane, bool must_settle) {
    if (journal.lane(cluster).waiting == 0) return false;
    std::vector<Entry> batch;
    StoreResult result = store_with(cluster, [&](storage::Connection& db) {
        if (must_settle) common::journal::settle(journal, db, cluster);
        batch = common::journal::next_batch(journal, cluster, journal.lane(cluster).stored);
        return batch.empty() ? StoreResult()
                             : common::journal::store_batch(journal, db, batch, services_.loaded.get()->config);
    });
    if (result.failure) std::rethrow_exception(result.failure);
    // An entry is awaited only if none was before it.
    const std::scoped_lock lock(lane.mutex);
    if (!batch.empty() && lane.awaited == batch.front().id) {
        lane.awaited = 0;
        result.outcomes.resize(batch.front().records);
        lane.outcomes.set_value(std::move(result));
    }
    return true;
}

void Lanes::run(const std::string& cluster, Lane& lane, const std::stop_token& stop) {
    std::string trouble;
    bool must_settle = true;
    auto retry = 100ms;
    std::unique_lock lock(lane.mutex);
    while (lane.changed.wait(lock, stop, [&] { return lane.has_work; }) && !stop.stop_requested()) {
        lane.has_work = false;
        lane.is_storing = true;
        lock.unlock();
        const std::shared_ptr<Journal> journal = services_.journal.get();
        bool may_have_more = true;
        std::string failure;
        try {
            may_have_more = journal && store_next(*journal, cluster, lane, must_settle);
        } catch (const std::exception& error) {
            if (const auto* own = dynamic_cast<const JournalError*>(&error)) services_.journal.report(journal, *own);
            failure = error.what();
        }
        if (may_have_more) must_settle = !failure.empty();
        if (!failure.empty() && failure != trouble && !stop.stop_requested())
            log::error("records of cluster {} wait in the journal: {}", cluster, failure);
        if (!failure.empty()) trouble = failure;
        if (!may_have_more && !std::exchange(trouble, "").empty())
            log::info("the journal's records of cluster {} are stored", cluster);

        lock.lock();
        lane.has_work |= may_have_more;
        lane.is_storing = false;
        lane.changed.notify_all();
        retry = failure.empty() ? 100ms : std::min<std::chrono::milliseconds>(2 * retry, limits::store_retry);
        if (failure.empty()) continue;
        if (std::exchange(lane.awaited, 0) != 0) lane.outcomes.set_value(std::nullopt);
        lane.changed.wait_for(lock, stop, retry, [] { return false; });
    }
}

void Lanes::resume() {
    for (const std::string& cluster : services_.journal.waiting_clusters()) {
        Lane& lane = lane_of(cluster);
        const std::scoped_lock lock(lane.mutex);
        lane.has_work = true;
        lane.changed.notify_all();
    }
}

bool Lanes::is_stuck(const std::string& cluster) {
    return !health::database_works() && services_.journal.waiting_records(cluster) > 0;
}

void Lanes::stop() {
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    for (auto& [cluster, lane] : lanes_) {
        std::unique_lock lane_lock(lane.mutex);
        lane.changed.wait_until(lane_lock, deadline, [&state = lane] { return !state.is_storing && !state.has_work; });
        if (std::exchange(lane.awaited, 0) != 0) lane.outcomes.set_value(std::nullopt);
        lane_lock.unlock();
        lane.thread.request_stop();
    }
}

}  // namespace tally::daemon
