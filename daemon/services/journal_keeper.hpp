#pragma once

#include <atomic>
#include <stop_token>

#include "common/state/journal/journal.hpp"
#include "daemon/services/loaded_config.hpp"
#include "storage/change.hpp"
#include "storage/server/journals.hpp"

namespace tally::daemon {

/// Owns the journal while this daemon serves: opens it, replaces it if it is damaged, keeps it within its bounds, and
/// says whether it can take records. No trouble with the journal leaves this class as an exception.
class JournalKeeper {
public:
    using Journal = common::journal::Journal;

    explicit JournalKeeper(const CurrentConfig& loaded) : loaded_(loaded) {}

    /// Opens, trims and flushes the journal; call it every second. Until the first call there is no journal.
    void tend();

    /// Puts what was appended on disk. For the thread that calls `tend`.
    void flush();

    /// Null if there is none that can be opened.
    std::shared_ptr<Journal> get();

    bool takes_records();

    /// For whoever met the error while using `journal`.
    void report(const std::shared_ptr<Journal>& journal, const common::journal::JournalError& error);

    /// The database is about to take something that the journal lacks.
    void note_missed();

    void note_other_daemon(Span span);

    storage::Change::Recorder recorder();

    /// Must come before anything is stored: see common::journal::meet_database. It costs nothing the second time.
    void meet(storage::Connection& db);

    /// The database has been out of sight, so it must be met again.
    void lose_sight();

    /// After each heartbeat: notes how far the journal is complete, and tells the database whether records wait.
    void follow_heartbeat(storage::Connection& db);

    storage::Backlog backlog();

    /// These count also what was never acknowledged.
    u64 waiting_records(const std::string& cluster);
    std::vector<std::string> waiting_clusters();

private:
    /// Runs `work` on the journal, if there is one. False if not, or if that fails.
    bool use(const std::function<void(Journal&)>& work);
    void open(const common::Config& config);
    void set_trouble(const std::string& trouble);

    const CurrentConfig& loaded_;
    std::recursive_mutex mutex_;
    std::shared_ptr<Journal> journal_;
    Text trouble_;                       ///< Why it takes no records; empty if it does. None before the first `tend`.
    std::atomic<bool> is_lent_ = false;  ///< Another process owns it, such as tallyctl while it drains.
    Span missed_;
    std::chrono::steady_clock::time_point next_forgetting_;

    std::mutex meeting_mutex_;
    std::weak_ptr<Journal> met_;
};

/// For a standby while the primary is active, until `stop`: stores what its own journal still holds, and lets that
/// forget.
void tend_idle_journal(const CurrentConfig& loaded, const std::stop_token& stop);

}  // namespace tally::daemon
