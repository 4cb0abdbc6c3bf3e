#include <nlohmann/json.hpp>
#include <thread>

#include "cli/arguments/dates.hpp"
#include "cli/commands/backup/dropped_books.hpp"
#include "cli/commands/backup/import.hpp"
#include "common/client/peer_connection.hpp"
#include "common/state/daemon_notes.hpp"
#include "common/state/journal/place.hpp"
#include "common/state/journal/replay.hpp"
#include "storage/dump/export.hpp"
#include "storage/server/catalog.hpp"
#include "storage/server/heartbeat.hpp"

namespace tally::cli {
namespace {

using common::journal::Journal, common::journal::JournalError, common::journal::Replay;

[[noreturn]] void refuse_while_in_use(const std::string& cause) {
    throw std::runtime_error(cause +
                             ", so nothing was changed. Stop the accounting daemon and any standby first; controllers "
                             "keep their records meanwhile");
}

/// A daemon whose database has vanished has no connection to it, yet would write into tables as they appear. The one on
/// this host may stay if it says that it is waiting for a restore.
void require_no_listener(const common::Config& config) {
    const bool waits = common::read_daemon_note(config, common::DaemonNote::emptied).has_value();
    for (const std::string& host : {waits ? "" : config.dbd_addr, config.dbd_backup_host}) {
        try {
            if (host.empty()) continue;
            const common::PeerConnection link(host, config.dbd_port, std::chrono::seconds(config.tcp_timeout_seconds),
                                              {});
        } catch (const std::runtime_error&) {
            continue;
        }
        refuse_while_in_use(fmt::format("a daemon listens at {} port {}", host, config.dbd_port));
    }
}

void require_unused(storage::Connection& db, const std::string& name) {
    if (const auto daemons = storage::active_daemons(db); !daemons.empty())
        refuse_while_in_use("tallydbd is active on " + daemons.front());
    // A daemon that waits for this restore looks in for a moment each second.
    for (int look = 1; const u64 sessions = storage::count_other_sessions(db); ++look) {
        if (look == 10) refuse_while_in_use(fmt::format("{} has {}", name, counted(sessions, "other connection")));
        std::this_thread::sleep_for(std::chrono::milliseconds(130));
    }
}

/// Null if this host has none for the backup's database. Only `--replay` cannot do without it.
std::unique_ptr<Journal> journal_for(const Invocation& invocation, const Generation& generation) {
    const common::Config& config = invocation.config();
    try {
        if (generation.database != config.storage_loc)
            throw JournalError(
                fmt::format("the backup is of {}, and the journal of {}", generation.database, config.storage_loc));
        if (auto journal = common::journal::open_existing(config)) return journal;
        throw JournalError(fmt::format("there is no journal at {}; run this on the daemon's host",
                                       common::journal::folder_of(config).string()));
    } catch (const JournalError& error) {
        if (!invocation.has("--replay")) return nullptr;
        throw std::runtime_error(fmt::format("--replay cannot work: {}. Nothing was changed", error.what()));
    }
}

std::optional<Replay> use_journal(const Invocation& invocation, Journal* journal, const storage::Login& login,
                                  const Generation& generation) {
    if (!journal) return std::nullopt;
    storage::Connection db(login);
    const Time taken = parse_date(generation.taken, calendar::now());
    if (invocation.has("--replay")) return common::journal::replay(*journal, db, taken, invocation.config());
    try {
        return common::journal::preview_replay(*journal, db, taken);
    } catch (const JournalError& error) {
        complain(fmt::format("cannot tell what --replay would bring back: {}", error.what()));
        return std::nullopt;
    }
}

Json describe_replay(const Replay& replay, bool is_done) {
    Json gaps = Json::array();
    for (const auto& [span, cause] : replay.gaps)
        gaps.push_back(
            {{"from", calendar::format_time(span.start)}, {"to", calendar::format_time(span.end)}, {"cause", cause}});
    return {{"done", is_done},
            {"records", replay.records},
            {"changes", replay.changes},
            {"until", calendar::format_time(replay.until)},
            {"watched_until", calendar::format_time(replay.watched_until)},
            {"gaps", gaps}};
}

void print_replay(const Replay& replay, bool is_done) {
    const std::string amount =
        fmt::format("{} and {}", counted(replay.records, "record"), counted(replay.changes, "change"));
    if (!is_done) {
        if (replay.records + replay.changes == 0) return;
        fmt::print(
            "The journal holds {} that came after this backup, up to {}. They were NOT restored.\n"
            "To bring them back, stop the daemon and run this again with --replay --overwrite, before any account is "
            "changed.\n",
            amount, calendar::format_time(replay.until));
        return;
    }
    fmt::print(
        "Replayed {}, up to {}.\nThe journal last saw the database at {}, and lacks whatever another daemon stored "
        "after that.\n",
        amount, calendar::format_time(replay.until), calendar::format_time(replay.watched_until));
    for (const auto& [span, cause] : replay.gaps) {
        fmt::print("Gap from {} to {}: {}\n", calendar::format_time(span.start), calendar::format_time(span.end),
                   log::printable(cause));
    }
}

Status restore_backup(const Invocation& invocation) {
    storage::Login login = invocation.login();
    const Generation generation = choose_generation(invocation.value("DIR"), login.database);
    if (const Text damage = generation.damage()) throw std::runtime_error(*damage + ". Nothing was changed");
    const bool is_live = invocation.value("--into", login.database) == login.database;
    const bool replays = invocation.has("--replay");
    if (is_live) require_no_listener(invocation.config());
    const std::unique_ptr<Journal> journal = journal_for(invocation, generation);
    login.database = invocation.value("--into", login.database);
    login = storage::dump::settle_host(login);

    std::optional<Replay> replay;
    std::optional<Bookkeeping> dropped;
    with_rights_on(login, [&] {
        storage::dump::Target target(login, generation.collation);
        require_unused(target.db(), login.database);
        if (!invocation.has("--overwrite") && target.holds_data())
            throw std::runtime_error(
                fmt::format("{} holds data, so nothing was changed. --overwrite drops all of it", login.database));
        const std::string unfinished =
            ". The database is incomplete, and tallydbd will not serve it until a restore succeeds";
        dropped = Bookkeeping::read(target.db());
        const std::vector<std::string> problems = import_and_compare(generation, login, target);
        if (!problems.empty()) throw std::runtime_error(problems.front() + unfinished);
        try {
            replay = use_journal(invocation, journal.get(), login, generation);
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(error.what() + unfinished);
        }
        target.mark_finished();
        if (dropped) dropped->subtract(Bookkeeping::read(target.db()).value_or(*dropped));
    });
    const Status status = replays && !replay->gaps.empty() ? Status::findings : Status::ok;
    if (invocation.json) {
        Json result = generation.summary();
        result["into"] = login.database;
        result["replay"] = replay ? describe_replay(*replay, replays) : Json();
        result["dropped"] = dropped ? dropped->as_json() : Json();
        print_json(result);
        return status;
    }
    fmt::print("Restored {} from {}\n", login.database, generation.summary_line());
    if (replay) print_replay(*replay, replays);
    if (dropped) dropped->print_as_dropped();
    if (is_live)
        fmt::print(
            "Once the daemon runs, restart each slurmctld so that it reads the limits again, and run: tallyctl "
            "doctor\n");
    return status;
}

}  // namespace

Command restore() {
    return {
        "",
        "restore",
        "Put a backup back, while the daemon is stopped or waits for that",
        "tallyctl restore /var/backups/tallydbd --replay",
        {
            backup_option,
            {"--replay", "", "Then add all that the journal has taken since. Exits with 1 if the journal has a gap"},
            {"--overwrite", "", "Drop every table that the database has, even if it holds data"},
            {"--into", "DATABASE", "Restore into another database; the daemon may then keep running"},
        },
        restore_backup};
}

}  // namespace tally::cli
