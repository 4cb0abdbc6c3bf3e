#include "daemon/session/session.hpp"

#include <fmt/core.h>

namespace tally::daemon {

std::string Session::describe() const { return authenticated ? fmt::format("uid {} at {}", identity.uid, host) : host; }

void Session::abandon() {
    abandoned_ = true;
    const std::scoped_lock lock(mutex_);
    if (query_connection_) query_connection_->shut_down();
}

void Session::set_query_connection(storage::Connection* db) {
    const std::scoped_lock lock(mutex_);
    query_connection_ = db;
    if (db && abandoned_) db->shut_down();
}

}  // namespace tally::daemon
