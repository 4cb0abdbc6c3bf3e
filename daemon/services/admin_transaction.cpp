#include "daemon/services/admin_transaction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "base/calendar.hpp"
#include "daemon/limits.hpp"

namespace tally::daemon {

using protocol::Code;
using protocol::Error;

AdminTransaction::AdminTransaction(AdminLock& admin_lock, storage::Pool& pool, std::string actor, std::string owner,
                                   Grace grace)
    : admin_lock_(admin_lock), pool_(pool), actor_(std::move(actor)), grace_(grace), writer_{std::move(owner), [this] {
                                                                                                 roll_back();
                                                                                             }} {
    admin_lock_.take(writer_);
    try {
        begin();
    } catch (...) {
        admin_lock_.release(writer_);
        throw;
    }
}

/// Released first, so that no other thread rolls back at the same time. The next writer's row locks wait for ours.
AdminTransaction::~AdminTransaction() { admin_lock_.release(writer_); }

void AdminTransaction::begin() {
    db_ = pool_.acquire();
    db_->limit_lock_waits(limits::lock_wait);
    change_.emplace(*db_, actor_);
}

/// The server rolls back when the connection ends, so this does not wait for it.
void AdminTransaction::roll_back() {
    if (db_) db_->shut_down();
    change_.reset();
    db_.reset();
}

std::string AdminTransaction::apply(Request request) {
    std::string reply;
    storage::Change& open = change();
    open.now = calendar::now();
    open.attempt([&] { reply = request(); });
    applied_.push_back({std::move(request), reply});
    return reply;
}

storage::Change& AdminTransaction::change() {
    if (paused_ && !lost_) resume();
    if (!lost_ && !change_->alive())
        lost_.emplace(Code::db_connection, "The uncommitted changes were lost, and nothing was stored");
    if (lost_) throw Error(*lost_);
    return *change_;
}

void AdminTransaction::pause() {
    if (std::exchange(paused_, true)) return;
    admin_lock_.idle(writer_, repeatable_ || lost_ ? grace_.usual : grace_.if_unrepeatable);
}

void AdminTransaction::resume() {
    const bool kept_lock = admin_lock_.take(writer_);
    paused_ = false;
    try {
        if (!kept_lock) redo();
    } catch (const std::exception& error) {
        // Of a commit that fails, sacctmgr shows only the text of the code: "Resource temporarily unavailable".
        lost_.emplace(
            Code{EAGAIN},
            fmt::format("Another change was made while this one waited for its client ({}), and nothing was stored",
                        storage::fault_of(error) ? "the database then failed" : error.what()));
        roll_back();
        return;
    }
    // From here on the client may learn the id of a QOS that it has added, and use it. Added again, it would get
    // another.
    if (std::ranges::count(change_->updates, protocol::UpdateType::add_qos, &protocol::Update::type) > 0)
        repeatable_ = false;
}

void AdminTransaction::redo() {
    if (!repeatable_) throw Error(Code::error, "this one adds a QOS, and cannot be repeated");
    begin();
    for (const Applied& earlier : applied_) {
        change_->attempt([&] {
            if (earlier.request() != earlier.reply) throw Error(Code::error, "this one would now have another effect");
        });
    }
}

}  // namespace tally::daemon
