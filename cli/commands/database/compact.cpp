#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/arguments/command.hpp"
#include "cli/commands/database/tables.hpp"
#include "cli/output/output.hpp"
#include "storage/schema/alterer.hpp"
#include "storage/server/checks.hpp"

namespace tally::cli {
namespace {

using storage::CatalogEntry;
using storage::schema::TableAlterer;

/// InnoDB keeps up to 7 MiB free in any table that is not tiny.
constexpr u64 usual_free_bytes = 8 << 20;

u64 file_bytes(const CatalogEntry& table) { return table.bytes() + table.free_bytes; }

/// For the new copy, and as much again for sorting its indexes and for the changes that arrive meanwhile.
u64 room_needed(const CatalogEntry& table) { return 2 * table.bytes(); }

bool is_worth_compacting(const CatalogEntry& table) {
    return table.free_bytes > usual_free_bytes && table.free_bytes >= file_bytes(table) / 10;
}

void require_compactable(storage::Connection& db) {
    if (storage::is_galera_node(db)) {
        throw std::runtime_error(
            "Galera stops all writes while a table is rebuilt, so compacting is not supported there");
    }
    if (db.setting("innodb_file_per_table") == "OFF") {
        throw std::runtime_error(
            "innodb_file_per_table is off, so the tables share one file, which the server never shrinks");
    }
}

u64 room_left(const Invocation& invocation, storage::Connection& db) {
    if (invocation.has("--room")) return u64{invocation.number("--room", 0, 1 << 20)} << 30;
    if (const std::optional<u64> room = storage::room_on_server(db)) return *room;
    throw std::runtime_error(
        "the database server's disk cannot be seen from here. Look how many GiB are free in its datadir and in its "
        "tmpdir, and give the smaller number as --room");
}

/// The server's estimate of a table's size may be far too high after a purge, until the table is analyzed.
CatalogEntry measured_anew(storage::Connection& db, const std::string& name) {
    storage::analyze_table(db, name);
    return storage::describe_table(db, name);
}

/// The smallest first, so that each makes room for the next.
std::vector<CatalogEntry> tables_to_compact(const Invocation& invocation, storage::Connection& db) {
    std::vector<CatalogEntry> tables;
    for (const auto& space : tables_asked(invocation, db)) {
        const CatalogEntry& table = space.table;
        if (table.engine != "InnoDB" || file_bytes(table) <= usual_free_bytes) continue;
        const CatalogEntry now = invocation.has("--dry-run") ? table : measured_anew(db, table.name);
        if (invocation.has("--all") || is_worth_compacting(now)) tables.push_back(now);
    }
    std::ranges::sort(tables, {}, &CatalogEntry::bytes);
    return tables;
}

struct Compacted {
    CatalogEntry before;
    u64 room = 0;
    std::optional<u64> bytes_after;

    bool fits() const { return room_needed(before) <= room; }
};

void print_compacted(const Compacted& result) {
    const CatalogEntry& table = result.before;
    if (result.bytes_after) {
        fmt::print("{}: from about {} to {}\n", table.name, format_bytes(file_bytes(table)),
                   format_bytes(*result.bytes_after));
    } else {
        fmt::print("{}: {} about {}, for which it needs {} of room; there is {}\n", table.name,
                   result.fits() ? "would give back" : "left as it is. It could give back",
                   format_bytes(table.free_bytes), format_bytes(room_needed(table)), format_bytes(result.room));
    }
}

std::vector<Compacted> compact_tables(const Invocation& invocation) {
    // A dry run needs no alterer, and so waits for no other.
    std::optional<TableAlterer> alterer;
    std::optional<storage::Connection> reader;
    storage::Connection& db = invocation.has("--dry-run") ? reader.emplace(invocation.login())
                                                          : alterer.emplace(invocation.login(), complain).db();
    require_compactable(db);
    room_left(invocation, db);  // Asks for --room before any work is done.
    const std::vector<CatalogEntry> tables = tables_to_compact(invocation, db);
    double total = 1, done = 0;  // In bytes. The 1 avoids a division by 0.
    for (const CatalogEntry& table : tables) total += static_cast<double>(table.bytes());

    std::vector<Compacted> results;
    Progress progress("compact");
    for (const CatalogEntry& table : tables) {
        Compacted& result = results.emplace_back(Compacted{table, room_left(invocation, db), {}});
        const auto weight = static_cast<double>(table.bytes());
        if (result.fits() && alterer) {
            const auto show = [&](double part) { progress.show((done + part * weight) / total, table.name); };
            show(0);
            alterer->alter(table.name, storage::Sql("force"), TableAlterer::Writes::must_go_on, show);
            result.bytes_after = file_bytes(measured_anew(db, table.name));
        }
        done += weight;
        progress.hide();
        if (!invocation.json) print_compacted(result);
        flush_output();
    }
    return results;
}

Status compact_database(const Invocation& invocation) {
    const std::vector<Compacted> results = compact_tables(invocation);
    Json tables = Json::array();
    for (const Compacted& result : results) {
        tables.push_back({{"table", result.before.name},
                          {"bytes_before", file_bytes(result.before)},
                          {"free_bytes", result.before.free_bytes},
                          {"bytes_after", result.bytes_after ? Json(*result.bytes_after) : Json()},
                          {"room_needed", room_needed(result.before)},
                          {"room", result.room}});
    }
    if (invocation.json) {
        print_json({{"dry_run", invocation.has("--dry-run")}, {"tables", tables}});
    } else if (results.empty()) {
        fmt::print("No table has much free space. The server frees that of purged rows some time after the purge.\n");
    }
    return std::ranges::all_of(results, &Compacted::fits) ? Status::ok : Status::findings;
}

}  // namespace

Command database_compact() {
    return {"database",
            "compact",
            "Give the space of purged rows back to the disk, while jobs flow. Exits with 1 if a table lacks room",
            "tallyctl database compact --dry-run",
            {cluster_option,
             {"--all", "", "Rebuild every table of more than 8 MiB, even if less than a tenth of it is free"},
             {"--room", "GIB", "The free space on the database server's disk, if it runs on another host"},
             {"--dry-run", "", "Show what would be rebuilt, and change nothing"}},
            compact_database};
}

}  // namespace tally::cli
