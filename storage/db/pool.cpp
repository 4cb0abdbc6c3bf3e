#include "storage/db/pool.hpp"

#include <thread>

#include "base/calendar.hpp"

namespace tally::storage {
namespace {

constexpr std::size_t idle_connections_max = 16;
/// One that only a burst needed is then closed, so that its prepared statements make room for those of the others.
constexpr Time idle_seconds_max = 300;
constexpr unsigned error_shutting_down = 1053;

}  // namespace

void Pool::require_open() const {
    if (closed_) throw DbError(error_shutting_down, "tallydbd is stopping");
}

Pool::Lease Pool::lend(std::shared_ptr<Connection> connection) {
    require_open();
    Connection* const address = connection.get();
    lent_.emplace(address, Held{std::move(connection), calendar::now()});
    return Lease(address, Return{this});
}

/// Without this, each request would wait half a minute for its own connection, and those queued behind it far longer.
void Pool::require_answer(std::unique_lock<std::mutex>& lock) {
    using namespace std::chrono_literals;
    const auto has_ended = [](const auto& probe, auto wait) {
        return probe.wait_for(wait) == std::future_status::ready;
    };
    if (!probe_.valid() || (has_ended(probe_, 0s) && !probe_.get().answers)) probe_ = start_probe(login_);
    const std::shared_future<Probe> probe = probe_;
    lock.unlock();
    const bool answers = has_ended(probe, 1s) && probe.get().answers;
    lock.lock();
    if (!answers) throw DbError(error_no_answer, "still no reply");
    server_hangs_ = false;
    probe_ = {};
}

Pool::Lease Pool::acquire() {
    std::unique_lock lock(mutex_);
    if (refusal_) throw DbError(*refusal_);
    require_open();
    if (server_hangs_) require_answer(lock);
    while (!idle_.empty()) {
        std::shared_ptr<Connection> connection = std::move(idle_.back().connection);
        idle_.pop_back();
        if (connection->usable_at_once()) return lend(std::move(connection));
    }
    lock.unlock();
    std::shared_ptr<Connection> connection;
    try {
        connection = std::make_shared<Connection>(login_);
    } catch (const DbError& error) {
        lock.lock();
        server_hangs_ |= error.number() == error_no_answer;
        throw;
    }
    lock.lock();
    return lend(std::move(connection));
}

void Pool::take_back(Connection* connection) {
    const bool reusable = connection->open() && !connection->in_transaction();  // `acquire` looks more closely.
    std::shared_ptr<Connection> owned, unused;                                  // Closed after the lock is released.
    const std::scoped_lock lock(mutex_);
    server_hangs_ |= connection->gave_up();
    owned = std::move(lent_.extract(connection).mapped().connection);
    const Time now = calendar::now();
    if (!idle_.empty() && now - idle_.front().since > idle_seconds_max) {
        unused = std::move(idle_.front().connection);
        idle_.erase(idle_.begin());
    }
    if (reusable && idle_.size() < idle_connections_max) idle_.push_back({std::move(owned), now});
}

Time Pool::lent_since() {
    const std::scoped_lock lock(mutex_);
    Time since = calendar::now();
    for (const auto& lent : lent_) since = std::min(since, lent.second.since);
    return since;
}

void Pool::drop_idle() {
    std::vector<Held> dropped;
    const std::scoped_lock lock(mutex_);
    dropped.swap(idle_);
}

void Pool::refuse(const DbError& error) {
    const std::scoped_lock lock(mutex_);
    refusal_ = error;
}

void Pool::admit() {
    const std::scoped_lock lock(mutex_);
    refusal_.reset();
}

void Pool::close() {
    std::vector<std::jthread> cancelling;
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    for (const auto& lent : lent_)
        cancelling.emplace_back([connection = lent.second.connection] { connection->cancel(); });
}

}  // namespace tally::storage
