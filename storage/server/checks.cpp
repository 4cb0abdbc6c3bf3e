#include "storage/server/checks.hpp"

#include <fmt/core.h>

#include <array>
#include "base/text.hpp"

namespace tally::storage {
namespace {

constexpr u64 mib = 1 << 20;

struct Minimum {
    Literal variable;
    u64 bytes;
    std::string_view otherwise;
    Literal successor = "";  ///< Takes the variable's place on a server that has it.
};

constexpr std::array minimums{
    Minimum{"innodb_buffer_pool_size", 1024 * mib, "queries and rollups wait for the disk"},
    Minimum{"innodb_log_file_size", 256 * mib, "bursts of jobs stall", "innodb_redo_log_capacity"},
    Minimum{"max_allowed_packet", 16 * mib, "large scripts and environments are set aside"},
};

u64 number_set(Connection& db, Literal variable) {
    return parse_integer<u64>(db.setting(variable).value_or("")).value_or(0);
}

}  // namespace

std::vector<Finding> check_server(Connection& db) {
    std::vector<Finding> findings = check_settings(db);
    for (Finding& finding : check_character_sets(db)) findings.push_back(std::move(finding));
    return findings;
}

std::vector<Finding> check_settings(Connection& db) {
    std::vector<Finding> findings;
    for (const auto& [first_name, least, otherwise, successor] : minimums) {
        const Literal variable = !successor.text().empty() && db.setting(successor) ? successor : first_name;
        const u64 bytes = number_set(db, variable);
        if (bytes >= least) continue;
        findings.push_back({fmt::format("{} is only {} MiB, so {}", variable.text(), bytes / mib, otherwise),
                            fmt::format("set it to {}M or more", least / mib)});
    }
    if (const u64 flush = number_set(db, "innodb_flush_log_at_trx_commit"); flush != 1 && flush != 3) {
        findings.push_back(
            {fmt::format("innodb_flush_log_at_trx_commit is {}, so a crash can lose acknowledged records", flush),
             "set it to 1"});
    }
    return findings;
}

std::vector<Finding> check_character_sets(Connection& db) {
    std::vector<Finding> findings;
    if (db.login().character_set == "latin1") return findings;  // Every byte is then stored as it comes.
    Rows narrow = db.query(
        Sql("select count(*), min(table_collation) from information_schema.tables where table_schema = database()"
            " and table_name like '%\\_table' and table_collation not like 'utf8mb4%'"));
    if (narrow.next() && narrow.get<u64>(0) > 0) {
        findings.push_back(
            {fmt::format("{} tables are {} and cannot hold all of UTF-8, so other characters in names and scripts "
                         "are stored as '?'",
                         narrow.get<u64>(0), narrow.view(1)),
             "convert them with tallyctl schema upgrade --utf8, after which a slurmdbd older than 26.05 must not be "
             "started on them"});
    }
    return findings;
}

bool is_galera_node(Connection& db) { return db.setting("wsrep_on") == "ON"; }

}  // namespace tally::storage
