#pragma once

#include "storage/db/connection.hpp"

namespace tally::storage::schema {

/// Runs ALTER TABLE beside a working daemon, for upgrades and for compacting. A database has one at a time.
class TableAlterer {
public:
    using Notice = std::function<void(const std::string& text)>;

    /// What happens to other clients' writes on a server that cannot take them while it copies a table.
    enum class Writes { may_wait, must_go_on };

    /// Waits until no other is at work.
    TableAlterer(const Login& login, Notice notice);

    Connection& db() { return db_; }

    /// `changes` follow ALTER TABLE and the name. `show` gets the fraction that is done, every few seconds.
    void alter(const std::string& table, const Sql& changes, Writes writes, const std::function<void(double)>& show);

private:
    double reported_progress();
    void run_and_watch(const Sql& statement, const std::function<void(double)>& show);

    Connection db_;
    Connection watcher_;
    Notice notice_;
    u64 thread_ = 0;
    bool warned_of_locks_ = false;
};

}  // namespace tally::storage::schema
