#include "storage/schema/alterer.hpp"

#include <future>
#include <thread>
#include <utility>

#include "storage/db/named_lock.hpp"

namespace tally::storage::schema {
namespace {

using namespace std::chrono_literals;

constexpr unsigned error_needs_lock = 1845;
constexpr unsigned error_needs_lock_because = 1846;

/// While an ALTER waits for a table, so does every later statement on it. So it waits briefly, and longer each time.
constexpr std::chrono::seconds first_table_wait = 1s;
constexpr std::chrono::seconds longest_table_wait = 32s;
constexpr auto progress_interval = 5s;

/// Copying a large table may take a day.
Login without_deadline(Login login) {
    login.call_time_max = std::chrono::seconds::max();
    return login;
}

}  // namespace

TableAlterer::TableAlterer(const Login& login, Notice notice)
    : db_(without_deadline(login)), watcher_(login), notice_(std::move(notice)) {
    thread_ = db_.value<u64>(Sql("select connection_id()")).value();
    // The server holds the lock of a process that was killed until it has finished or undone the statement.
    const NamedLock turn("tallydbd.upgrade.", login.database);
    if (turn.take(db_)) return;
    notice_("waiting for another upgrade or compaction, or for the last step of one that was interrupted");
    while (!turn.take(db_, 10s)) std::this_thread::sleep_for(100ms);
}

void TableAlterer::alter(const std::string& table, const Sql& changes, Writes writes,
                         const std::function<void(double)>& show) {
    bool online = true;
    for (std::chrono::seconds wait = first_table_wait;;) {
        try {
            db_.limit_lock_waits(wait);
            const Literal lock = online ? Literal(", lock = none") : Literal("");
            return run_and_watch(Sql("alter table ? ??", Identifier(table), changes, lock), show);
        } catch (const DbError& error) {
            const bool needs_lock = error.number() == error_needs_lock || error.number() == error_needs_lock_because;
            if (online && needs_lock && writes == Writes::may_wait) {
                online = false;
                if (!std::exchange(warned_of_locks_, true)) {
                    notice_(
                        "this server takes no writes to a table while it copies it; controllers' records wait "
                        "meanwhile");
                }
            } else if (error.fault() == Fault::conflict) {
                notice_(table + " is in use by a long transaction; trying again");
                std::this_thread::sleep_for(2 * wait);
                wait = std::min(2 * wait, longest_table_wait);
            } else {
                throw;
            }
        }
    }
}

/// 0 if it cannot be learnt, which is no reason to fail a statement that may have run for hours.
double TableAlterer::reported_progress() try {
    const Sql percent("select progress from information_schema.processlist where id = ?", thread_);
    return watcher_.dialect().reports_progress ? watcher_.value<double>(percent).value_or(0) / 100 : 0;
} catch (const DbError&) {
    return 0;
}

void TableAlterer::run_and_watch(const Sql& statement, const std::function<void(double)>& show) {
    std::future<void> running = std::async(std::launch::async, [&] { db_.execute(statement); });
    double done = 0;  // The server counts each stage of a copy from 0.
    while (running.wait_for(progress_interval) == std::future_status::timeout) {
        done = std::max(done, reported_progress());
        show(done);
    }
    running.get();
}

}  // namespace tally::storage::schema
