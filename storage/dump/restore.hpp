#pragma once

#include "storage/db/connection.hpp"
#include "storage/dump/text.hpp"

/// The database into which a dump is restored. From before the first change until the counts agree, it holds the empty
/// table tallydbd_restoring, so that no daemon serves a half-restored database.
namespace tally::storage::dump {

bool is_unfinished(Connection& db);

class Target {
public:
    /// Creates the database if need be. Throws if another process has it as its target.
    Target(const Login& login, const std::string& collation);

    Connection& db() { return db_; }

    /// Whether it has any rows but those with which a daemon begins.
    bool holds_data();

    /// Marks the database as unfinished, and drops all else in it.
    void clear();

    /// A sentence for each way in which the database differs.
    std::vector<std::string> differences_from(const Contents& expected);

    void mark_finished();
    void drop();

private:
    Identifier name_;
    Connection db_;
};

}  // namespace tally::storage::dump
