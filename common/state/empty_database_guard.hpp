#pragma once

#include <atomic>
#include <filesystem>

#include "common/config/config.hpp"
#include "storage/db/connection.hpp"

namespace tally::common {

/// The database once held history and is now empty.
class DatabaseEmptied : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// MariaDB starts empty, and looks healthy, when its volume is not mounted. So that we begin no second history in it,
/// a file in `StateDir` remembers that the database has been in use.
class EmptyDatabaseGuard {
public:
    explicit EmptyDatabaseGuard(const Config& config);

    /// Writes the file, once there is something to remember. If it cannot, that is a warning.
    void remember(storage::Connection& db);

    bool remembers() const;

    /// Throws DatabaseEmptied, with the cause and the cure. It changes nothing.
    void check(const storage::Login& login) const;

    /// Why the database may seem to be gone, and what to do.
    std::string advice() const;

    /// Accepts the loss.
    void forget();

private:
    const std::string database_;
    const std::filesystem::path file_;
    std::atomic<bool> settled_ = false;
};

}  // namespace tally::common
