#include <nlohmann/json.hpp>

#include "cli/arguments/dates.hpp"
#include "cli/commands/backup/import.hpp"
#include "storage/dump/export.hpp"
#include "storage/dump/verified_backup.hpp"
#include "storage/server/catalog.hpp"

namespace tally::cli {
namespace {

std::vector<std::string> try_in_scratch(const Generation& generation, const storage::Login& login) {
    std::vector<std::string> problems;
    with_rights_on(login, [&] {
        storage::dump::Target scratch(login, generation.collation);
        if (!storage::list_tables(scratch.db()).empty() && !storage::dump::is_unfinished(scratch.db()))
            throw std::runtime_error(
                fmt::format("the database {} is in use; name another with --scratch", login.database));
        problems = import_and_compare(generation, login, scratch);
        scratch.drop();
    });
    return problems;
}

/// Returns why it could not. The backup is good all the same, and the login need have no right to write there.
Text note_as_verified(const Generation& generation, const storage::Login& login) {
    if (generation.database != login.database) return "it is not a backup of " + login.database;
    try {
        storage::Connection db(login);
        db.limit_lock_waits(std::chrono::seconds(10));
        storage::dump::note_verified_backup(db, parse_date(generation.taken, calendar::now()));
        return std::nullopt;
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

Status verify_backup(const Invocation& invocation) {
    storage::Login login = invocation.login();
    const Generation generation = choose_generation(invocation.value("DIR"), login.database);
    const std::string live = std::exchange(login.database, invocation.value("--scratch", login.database + "_verify"));
    if (login.database == live) throw std::runtime_error("--scratch must not be the accounting database");
    if (invocation.has("--scratch-host")) {
        login.host = invocation.value("--scratch-host");
        login.backup_host.clear();
    }
    const Text damage = generation.damage();
    const auto problems = damage ? std::vector{*damage} : try_in_scratch(generation, storage::dump::settle_host(login));
    const Text not_noted = problems.empty() ? note_as_verified(generation, invocation.login()) : std::nullopt;
    if (invocation.json) {
        Json result = generation.summary();
        result["problems"] = problems;
        result["noted"] = problems.empty() && !not_noted;
        print_json(result);
    } else {
        for (const std::string& problem : problems) fmt::print("{}\n", log::printable(problem));
        fmt::print("{} {}\n", problems.empty() ? "Verified" : "NOT verified:", generation.summary_line());
        if (not_noted) fmt::print("doctor and the metrics will not know of it: {}\n", log::printable(*not_noted));
    }
    return problems.empty() ? Status::ok : Status::findings;
}

}  // namespace

Command backup_verify() {
    return {"backup",
            "verify",
            "Import a backup into a scratch database, and check it against its manifest. Exits with 1 if it is bad",
            "tallyctl backup verify /var/backups/tallydbd",
            {backup_option,
             {"--scratch", "DATABASE", "The database to make and drop; by default StorageLoc with _verify added"},
             {"--scratch-host", "HOST", "The server on which to make it; by default StorageHost"}},
            verify_backup};
}

}  // namespace tally::cli
