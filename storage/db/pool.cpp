#include "storage/db/pool.hpp"

#include <thread>

#include "base/calendar.hpp"

namespace tally::storage {
namespace {

constexpr std::size_t idle_connections_max = 16;
constexpr unsigned error_shutting_down = 1053;

}  // namespace

Pool::Lease Pool::lend(std::shared_ptr<Connection> connection) {
    if (closed_) throw DbError(error_shutting_down, "tallydbd is stopping");
    Connection* const address = connection.get();
    lent_.emplace(address, Loan{std::move(connection), calendar::now()});
    return Lease(address, Return{this});
}

Pool::Lease Pool::acquire() {
    std::unique_lock lock(mutex_);
    while (!idle_.empty()) {
        std::shared_ptr<Connection> connection = std::move(idle_.back());
        idle_.pop_back();
        if (connection->usable()) return lend(std::move(connection));
    }
    lock.unlock();
    auto connection = std::make_shared<Connection>(login_);
    lock.lock();
    return lend(std::move(connection));
}

void Pool::take_back(Connection* connection) {
    const bool reusable = connection->open() && !connection->in_transaction();  // `acquire` looks more closely.
    std::shared_ptr<Connection> owned;                                          // Closed after the lock is released.
    const std::scoped_lock lock(mutex_);
    owned = std::move(lent_.extract(connection).mapped().connection);
    if (reusable && idle_.size() < idle_connections_max) idle_.push_back(std::move(owned));
}

Time Pool::lent_since() {
    const std::scoped_lock lock(mutex_);
    Time since = calendar::now();
    for (const auto& lent : lent_) since = std::min(since, lent.second.since);
    return since;
}

void Pool::drop_idle() {
    std::vector<std::shared_ptr<Connection>> dropped;
    const std::scoped_lock lock(mutex_);
    dropped.swap(idle_);
}

void Pool::close() {
    std::vector<std::jthread> cancelling;
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    for (const auto& lent : lent_)
        cancelling.emplace_back([connection = lent.second.connection] { connection->cancel(); });
}

}  // namespace tally::storage
