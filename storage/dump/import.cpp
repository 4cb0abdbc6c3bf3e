#include "storage/dump/import.hpp"

#include <fmt/core.h>

#include <atomic>
#include <future>

#include "base/text.hpp"
#include "storage/dump/insertion.hpp"
#include "storage/dump/share.hpp"

namespace tally::storage::dump {
namespace {

/// Most rows are in the few tables of jobs, steps and hourly usage, so more importers would find little to do.
constexpr std::size_t importers = 4;

/// Enough to name its table, and none of its values.
std::string_view beginning_of(std::string_view statement) {
    return statement.substr(0, std::min<std::size_t>(statement.find_first_of("(\n"), 100));
}

/// The server takes longer to parse rows than to store them, so they are sent as an array where they can be.
void run_statement(Connection& db, std::string_view statement) try {
    if (const auto insertion = db.dialect().binds_arrays ? parse_insertion(statement) : std::nullopt) {
        db.insert(Identifier(insertion->table), {}, insertion->rows);
    } else {
        db.execute(Sql::recorded(std::string(statement), {}));
    }
} catch (const DbError& error) {
    throw std::runtime_error(fmt::format("{}; at {}", error.what(), trim(beginning_of(statement))));
}

}  // namespace

void import_database(Login login, const std::function<Source()>& open) {
    login.character_set = "utf8mb4";
    login.call_time_max = std::chrono::seconds::max();  // Building the indexes of a large table may take hours.
    std::atomic<std::size_t> tables_claimed = 0;
    std::atomic<bool> has_failed = false;
    const auto claim = [&](std::size_t table) { return tables_claimed.compare_exchange_strong(table, table + 1); };
    const auto import = [&] {
        try {
            Connection db(login);
            db.execute(Sql("set session wait_timeout = 31536000"));  // So that it outlasts a pause of this process.
            Share share(claim, [&](std::string_view statement) { run_statement(db, statement); });
            for_each_part(open(), [&](std::string_view part) {
                if (has_failed) throw std::runtime_error("stopped");
                share.take(part);
            });
            return share.finish();
        } catch (const std::exception&) {
            if (!has_failed.exchange(true)) throw;  // Only the first failure is the cause.
            return Remainder();
        }
    };
    std::vector<std::future<Remainder>> runs(importers);
    for (auto& run : runs) run = std::async(std::launch::async, import);
    std::vector<Remainder> remainders;
    remainders.reserve(importers);
    for (auto& run : runs) remainders.push_back(run.get());

    Connection db(login);
    const auto run_all = [&](const std::vector<std::string>& statements) {
        for (const std::string& statement : statements) run_statement(db, statement);
    };
    run_all(remainders.front().settings);
    for (const Remainder& remainder : remainders) run_all(remainder.foreign_keys);
    run_all(remainders.front().views);
}

}  // namespace tally::storage::dump
