#pragma once

#include "storage/db/connection.hpp"

namespace tally::storage {

/// A lock that a connection holds by name, until it releases it or ends.
class NamedLock {
public:
    /// Names are shared by all databases of a server and hold 64 characters, so `subject` is hashed.
    NamedLock(std::string_view purpose, std::string_view subject);

    bool take(Connection& db, std::chrono::seconds patience = {}) const;
    void release(Connection& db) const;

private:
    std::string name_;
};

}  // namespace tally::storage
