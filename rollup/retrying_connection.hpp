#pragma once

#include <functional>
#include <stop_token>

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::rollup {

/// The database connection of a rollup or purge. It waits at most 2 s for a lock and then tries again, so that it does
/// not hold up intake, and it can be stopped at any moment.
class RetryingConnection {
public:
    explicit RetryingConnection(const storage::Login& login, std::stop_token stop = {});

    storage::Connection& db() { return db_; }
    const storage::Login& login() const { return db_.login(); }
    const std::stop_token& stop_token() const { return stop_; }

    /// From now on it throws where it would wait for another rollup, or try again after a conflict.
    void never_wait() { patient_ = false; }

    /// Runs `work`. After a lock wait timeout, a deadlock or a snapshot conflict it logs, waits and runs it again.
    void retry(std::string_view what, const std::function<void()>& work);

    /// As retry, in a transaction.
    void commit(std::string_view what, const std::function<void()>& work);

    /// Runs `work` while no other process rolls up or purges this cluster.
    void exclusively(const storage::ClusterName& cluster, const std::function<void()>& work);

private:
    /// Throws if a stop was requested meanwhile.
    void pause(std::chrono::milliseconds length);

    storage::Connection db_;
    bool patient_ = true;
    std::stop_token stop_;
    std::stop_callback<std::function<void()>> cancel_;
};

}  // namespace tally::rollup
