#include "daemon/session/session.hpp"

#include <fmt/core.h>

#include "daemon/limits.hpp"

namespace tally::daemon {

std::string Session::describe() const { return authenticated ? fmt::format("uid {} at {}", identity.uid, host) : host; }

void Session::note_refusal() {
    if (!is_in_refused_command()) refusal = {std::chrono::steady_clock::now(), admin_transaction != nullptr};
    admin_transaction.reset();
}

bool Session::is_in_refused_command() const {
    return refusal && std::chrono::steady_clock::now() - refusal->time < limits::refused_command;
}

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
