#include <nlohmann/json.hpp>

#include "base/calendar.hpp"
#include "cli/arguments/command.hpp"
#include "cli/commands/rollup/levels.hpp"
#include "cli/output/output.hpp"

namespace tally::cli {
namespace {

using namespace rollup;

void add_cluster(storage::Connection& db, const storage::ClusterName& cluster, const Settings& settings, Json& result) {
    for (const auto& [period, done_until, lag_seconds, gaps] : rollup_levels(db, cluster, settings)) {
        result["levels"].push_back({{"cluster", cluster.str()},
                                    {"level", usage::name_of(period)},
                                    {"done_until", done_until ? Json(calendar::format_time(*done_until)) : Json()},
                                    {"lag_seconds", lag_seconds},
                                    {"gaps", gaps.size()}});
        for (const Span gap : gaps) {
            result["gaps"].push_back({{"cluster", cluster.str()},
                                      {"level", usage::name_of(period)},
                                      {"from", calendar::format_time(gap.start)},
                                      {"to", calendar::format_time(gap.end)}});
        }
    }
}

void print(Json result) {
    if (result["levels"].empty()) fmt::print("The database has no clusters.\n");
    for (Json& level : result["levels"]) {
        const std::chrono::seconds lag(level["lag_seconds"].get<Time>());
        level.erase("lag_seconds");
        level["lag"] = lag.count() > 0 ? format_duration(lag) : "none";
    }
    print_table(result["levels"]);
    if (result["disabled"].get<bool>()) fmt::print("\nDisableRollups is set, so no usage is written.\n");
    if (result["gaps"].empty()) return;
    fmt::print("\nThe cluster was registered at these times, but has no usage:\n");
    print_table(result["gaps"]);
    fmt::print("\nFill a gap with: tallyctl rollup backfill --cluster CLUSTER --from FROM --to TO\n");
}

Status show_status(const Invocation& invocation) {
    const Settings& settings = invocation.config().rollup;
    storage::Connection db(invocation.login());
    Json result{{"disabled", settings.disabled}, {"levels", Json::array()}, {"gaps", Json::array()}};
    for (const auto& cluster : invocation.clusters(db)) add_cluster(db, cluster, settings, result);
    invocation.json ? print_json(result) : print(result);
    return Status::ok;
}

}  // namespace

Command rollup_status() {
    return {
        "rollup",         "status",   "Show how far usage has been rolled up, and any gaps", "tallyctl rollup status",
        {cluster_option}, show_status};
}

}  // namespace tally::cli
