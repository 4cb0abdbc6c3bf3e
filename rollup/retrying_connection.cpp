#include "rollup/retrying_connection.hpp"

#include "base/log.hpp"
#include "base/os/pause.hpp"
#include "storage/db/retries.hpp"
#include "storage/usage/progress.hpp"

namespace tally::rollup {
namespace {

using namespace std::chrono_literals;

/// A transaction that waits keeps its own locks meanwhile, so it must not wait for the server's usual 900 s.
constexpr auto lock_wait_max = 2s;
constexpr std::chrono::milliseconds first_pause = 100ms;
constexpr std::chrono::milliseconds longest_pause = 5s;
constexpr auto patience = 30min;

}  // namespace

RetryingConnection::RetryingConnection(const storage::Login& login, std::stop_token stop)
    : db_(login), stop_(std::move(stop)), cancel_(stop_, [this] { db_.cancel(); }) {
    db_.limit_lock_waits(lock_wait_max);
}

void RetryingConnection::retry(std::string_view what, const std::function<void()>& work) {
    const auto deadline = std::chrono::steady_clock::now() + (patient_ ? patience : 0min);
    for (auto length = first_pause;; length = std::min(2 * length, longest_pause)) {
        try {
            return work();
        } catch (const storage::DbError& error) {
            if (error.fault() != storage::Fault::conflict || std::chrono::steady_clock::now() > deadline) throw;
            ++storage::retries;
            log::warning("{}: {}; trying again in {} ms", what, error.what(), length.count());
        }
        pause(length);
    }
}

void RetryingConnection::commit(std::string_view what, const std::function<void()>& work) {
    retry(what, [&] {
        storage::Transaction transaction(db_);
        work();
        transaction.commit();
    });
}

void RetryingConnection::exclusively(const storage::ClusterName& cluster, const std::function<void()>& work) {
    if (!storage::usage::try_lock_rollups(db_, cluster, 1s)) {
        if (!patient_) throw protocol::Error(protocol::Code::error, "another rollup or purge is under way");
        log::info("cluster {}: waiting for another rollup or purge to finish", cluster.str());
        while (!storage::usage::try_lock_rollups(db_, cluster, 10s)) pause(first_pause);
    }
    try {
        work();
    } catch (...) {
        if (db_.usable()) storage::usage::unlock_rollups(db_, cluster);
        throw;
    }
    storage::usage::unlock_rollups(db_, cluster);
}

void RetryingConnection::pause(std::chrono::milliseconds length) {
    if (!os::pause(stop_, length)) throw protocol::Error(protocol::Code::error, "the daemon is stopping");
}

}  // namespace tally::rollup
