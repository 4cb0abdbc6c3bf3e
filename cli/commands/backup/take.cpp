#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "base/calendar.hpp"
#include "cli/arguments/command.hpp"
#include "cli/commands/backup/dump_file.hpp"
#include "cli/commands/backup/generation.hpp"
#include "storage/dump/export.hpp"
#include "storage/dump/restore.hpp"
#include "storage/schema/schema.hpp"
#include "storage/server/catalog.hpp"

namespace tally::cli {
namespace {

namespace fs = std::filesystem;

constexpr u32 usual_generations = 7;

/// Refuses a database that has lost its history, since --keep would delete a good backup to make room for this one.
Generation describe_source(const storage::Login& login) {
    storage::Connection db(login);
    if (storage::dump::is_unfinished(db))
        throw std::runtime_error("a restore of " + login.database + " has not finished, so no backup is taken");
    if (!storage::holds_history(db))
        throw std::runtime_error(login.database + " holds no accounting history, so no backup is taken");
    return {.database = login.database,
            .server_version = storage::describe_server(db).version,
            .collation = storage::default_collation(db)};
}

/// Makes the folder if need be, and keeps other backups out of it until the result is dropped.
os::Descriptor claim_folder(const fs::path& path) {
    std::error_code failure;
    fs::create_directories(path, failure);
    if (failure) throw std::system_error(failure, "cannot make " + path.string());
    os::Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder || ::access(path.c_str(), W_OK) != 0) os::throw_errno("cannot write to " + path.string());
    if (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw std::runtime_error("another backup is being written to " + path.string());
    return folder;
}

/// Writes the backup under a temporary name, and renames it once it is complete and on disk.
void write_generation(const storage::Login& login, const fs::path& parent, Generation& generation) {
    Time now = 0;
    while (fs::exists(parent / generation_name(login.database, now = calendar::now())))
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    generation.taken = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(now));
    const fs::path draft = generation.folder = parent / ".tallyctl-unfinished";
    fs::remove_all(draft);
    if (::mkdir(draft.c_str(), 0700) != 0) os::throw_errno("cannot make " + draft.string());
    try {
        DumpFile file(generation.dump_path(), DumpFile::Use::create);
        generation.contents = storage::dump::export_database(login, [&](std::string_view bytes) { file.write(bytes); });
        file.finish();
        generation.bytes = fs::file_size(generation.dump_path());
        generation.sha256 = sha256_of(generation.dump_path());
        generation.write_manifest();
    } catch (const std::exception&) {
        fs::remove_all(draft);
        throw;
    }
    generation.folder = parent / generation_name(login.database, now);
    fs::rename(draft, generation.folder);
}

Status take_backup(const Invocation& invocation) {
    const u32 keep = invocation.number("--keep", 1, 100'000, usual_generations);
    const fs::path parent = invocation.value("DIR");
    const storage::Login login = storage::dump::settle_host(invocation.login());
    Generation generation = describe_source(login);
    ::umask(077);
    const os::Descriptor folder = claim_folder(parent);
    write_generation(login, parent, generation);
    if (::fsync(folder.get()) != 0) os::throw_errno("cannot write to " + parent.string());

    std::vector<fs::path> older = generations_in(parent, login.database);
    std::erase(older, generation.folder);
    older.resize(older.size() - std::min<std::size_t>(older.size(), keep - 1));
    Json result = generation.summary();
    result["removed"] = Json::array();
    if (!invocation.json) fmt::print("Wrote {}\n", generation.summary_line());
    for (const fs::path& old : older) {
        fs::remove_all(old);
        result["removed"].push_back(old.string());
        if (!invocation.json) fmt::print("Removed {}\n", old.string());
    }
    if (invocation.json) print_json(result);
    return Status::ok;
}

}  // namespace

Command backup() {
    return {
        "",
        "backup",
        "Dump the database while jobs flow, with a checksum and a manifest",
        "tallyctl backup /var/backups/tallydbd --keep 14",
        {
            {"DIR", "DIR", "The folder that holds the backups; it is made if need be", true},
            {"--keep", "COUNT",
             fmt::format("Remove all but this many of the database's backups there; by default {}", usual_generations)},
        },
        take_backup};
}

}  // namespace tally::cli
