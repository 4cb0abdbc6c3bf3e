#include "rollup/purge.hpp"

#include <nlohmann/json.hpp>

#include "base/calendar.hpp"
#include "cli/arguments/command.hpp"
#include "cli/output/output.hpp"

namespace tally::cli {
namespace {

Status show_purge(const Invocation& invocation) {
    const rollup::PurgePolicy& policy = invocation.config().rollup.purge;
    storage::Connection db(invocation.login());
    Json tables = Json::array();
    for (const auto& cluster : invocation.clusters(db)) {
        for (const rollup::Purged& due : rollup::preview_purge(db, cluster, policy)) {
            tables.push_back({{"cluster", cluster.str()},
                              {"table", due.table},
                              {"before", calendar::format_time(due.before)},
                              {"rows", due.rows},
                              {"archived", due.archived}});
        }
    }
    if (invocation.json) {
        print_json({{"archive_dir", policy.archive_dir},
                    {"archive_script", policy.archive_script.empty() ? Json() : Json(policy.archive_script)},
                    {"tables", tables}});
        return Status::ok;
    }
    print_table(tables);
    if (!rollup::purges_anything(policy)) {
        fmt::print("Nothing would be purged: no Purge...After key is set.\n");
    } else if (!policy.archive_script.empty()) {
        fmt::print("\nThese rows are due, but ArchiveScript ({}) decides what goes.\n", policy.archive_script);
    } else {
        fmt::print("\nNothing was deleted. The daemon purges by itself, or at once on: sacctmgr archive dump\n");
    }
    return Status::ok;
}

}  // namespace

Command purge() {
    return {
        "",
        "purge",
        "Show what the Purge settings would delete now",
        "tallyctl purge --dry-run -o PurgeJobAfter=12months",
        {{"--dry-run", "", "Purging itself is left to the daemon, which owns the archive files", true}, cluster_option},
        show_purge};
}

}  // namespace tally::cli
