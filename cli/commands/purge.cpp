#include "rollup/purge.hpp"

#include <nlohmann/json.hpp>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/arguments/command.hpp"
#include "cli/output/output.hpp"
#include "common/config/slurm_user.hpp"
#include "storage/usage/progress.hpp"

namespace tally::cli {
namespace {

using rollup::PurgePolicy;

void add_rows(Json& tables, const storage::ClusterName& cluster, const std::vector<rollup::Purged>& results) {
    for (const rollup::Purged& result : results) {
        tables.push_back({{"cluster", cluster.str()},
                          {"table", result.table},
                          {"before", calendar::format_time(result.before)},
                          {"rows", result.rows},
                          {"archived", result.archived}});
    }
}

void print_purge(const Invocation& invocation, const PurgePolicy& policy, const Json& tables, std::string_view note) {
    if (invocation.json) {
        print_json({{"archive_dir", policy.archive_dir},
                    {"archive_script", json_or_null(policy.archive_script)},
                    {"tables", tables}});
    } else {
        print_table(tables);
        fmt::print("{}{}\n", tables.empty() ? "" : "\n", note);
    }
}

PurgePolicy policy_asked(const Invocation& invocation) {
    const PurgePolicy& policy = invocation.config().rollup.purge;
    const bool all = invocation.has("--archive"), none = invocation.has("--no-archive");
    if (all && none) throw std::runtime_error("give either --archive or --no-archive");
    return all || none ? rollup::with_archives(policy, all) : policy;
}

/// The site's own policy, by which slurmdbd may have purged before. So it leaves out the Purge keys of `-o`.
PurgePolicy policy_in_files(const Invocation& invocation) {
    std::vector<std::string> others = invocation.overrides;
    std::erase_if(others, [](const std::string& setting) {
        return contains_ignoring_case(split(setting, '=').front(), "purge");
    });
    return common::load_config(invocation.config_path, others).rollup.purge;
}

Status show_purge(const Invocation& invocation) {
    const PurgePolicy policy = policy_asked(invocation);
    storage::Connection db(invocation.login());
    std::string note = "Nothing was deleted. The daemon purges by itself, or at once on: tallyctl rollup purge";
    if (!rollup::purges_anything(policy)) {
        note = "Nothing would be purged: no Purge...After key is set.";
    } else if (!policy.archive_script.empty()) {
        note = fmt::format("These rows are due, but ArchiveScript ({}) decides what goes.", policy.archive_script);
    }
    Json tables = Json::array();
    for (const auto& cluster : invocation.clusters(db))
        add_rows(tables, cluster, rollup::preview_purge(db, cluster, policy));
    print_purge(invocation, policy, tables, note);
    return Status::ok;
}

struct WorkAhead {
    u64 rows = 0;
    bool archives = false;
};

WorkAhead work_ahead(const Invocation& invocation, storage::Connection& db, const PurgePolicy& policy) {
    WorkAhead work;
    for (const auto& cluster : invocation.clusters(db)) {
        for (const rollup::Purged& table : rollup::preview_purge(db, cluster, policy)) {
            if (table.rows > 0 && !storage::usage::read_marks(db, cluster)) {
                throw std::runtime_error(fmt::format(
                    "cluster {} has never been rolled up, so its usage would be lost; start the daemon first",
                    cluster.str()));
            }
            work.rows += table.rows;
            work.archives |= table.archived;
        }
    }
    return work;
}

Status run_purge(const Invocation& invocation) {
    if (invocation.has("--dry-run")) return show_purge(invocation);
    const PurgePolicy policy = policy_asked(invocation), configured = policy_in_files(invocation);
    if (!rollup::purges_anything(policy))
        throw std::runtime_error("no Purge...After key is set; give one, such as -o PurgeJobAfter=12months");
    if (!policy.archive_script.empty()) {
        throw std::runtime_error(
            "ArchiveScript is set, and only the daemon runs it. Use sacctmgr archive dump, or add -o ArchiveScript= "
            "to purge without the script");
    }
    rollup::RetryingConnection connection(invocation.login());
    const WorkAhead due = work_ahead(invocation, connection.db(), policy);
    u64 done = 0;
    // The daemon must be able to load the files, which only their owner can read.
    if (due.archives) common::become_slurm_user(invocation.config(), "a purge with archives");

    Json tables = Json::array();
    {
        Progress progress("purge");
        const auto show = [&](const rollup::Purged& table, u64 rows) {
            done += rows;
            progress.show(static_cast<double>(done) / static_cast<double>(std::max(due.rows, done)),
                          fmt::format("{} of {}", counted(table.rows, "row"), table.table));
        };
        for (const auto& cluster : invocation.clusters(connection.db()))
            add_rows(tables, cluster, rollup::purge_in_turns(connection, cluster, policy, configured, show));
    }
    std::string note = fmt::format("Purged {}.", counted(done, "row"));
    if (done > 0 && due.archives) note += fmt::format(" The archives are in {}.", policy.archive_dir);
    if (done > 0) note += " To give the space back to the disk, run: tallyctl database compact";
    print_purge(invocation, policy, tables, note);
    return Status::ok;
}

}  // namespace

Command rollup_purge() {
    return {"rollup",
            "purge",
            "Delete what the Purge settings no longer keep, in small steps. It is safe to interrupt and to run again",
            "tallyctl rollup purge --archive -o PurgeStepAfter=6months",
            {cluster_option,
             {"--archive", "", "First write every record to a file in ArchiveDir, whatever the Archive settings say"},
             {"--no-archive", "", "Write no file, whatever they say"},
             {"--dry-run", "", "Count the rows, and delete nothing"}},
            run_purge};
}

Command purge() {
    return {"",
            "purge",
            "Show what the Purge settings would delete now",
            "tallyctl purge --dry-run -o PurgeJobAfter=12months",
            {{"--dry-run", "", "Only count; tallyctl rollup purge deletes", true}, cluster_option},
            show_purge};
}

}  // namespace tally::cli
