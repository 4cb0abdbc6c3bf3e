#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "rollup/plan.hpp"

namespace tally::cli {
namespace {

using namespace rollup;

/// Usage that has been purged is not missing.
Time first_expected(storage::Connection& db, const storage::ClusterName& cluster, Period period, Retention kept,
                    Time now) {
    const Time registered = usage::first_registration(db, cluster).value_or(now);
    if (!kept.purges()) return registered;
    const Span stored = usage::Table(cluster, Subject::cluster, period).extent(db);
    return std::max(registered, std::min(purge_cutoff(kept, now), stored.empty() ? now : stored.start));
}

void add_cluster(storage::Connection& db, const storage::ClusterName& cluster, const Settings& settings, Json& result) {
    const Time now = current_time();
    const auto marks = usage::read_marks(db, cluster);
    for (const Period period : usage::periods) {
        const Time first = first_expected(db, cluster, period, settings.purge.usage, now);
        const Time done = floor(period, std::min(marks ? (*marks)[period] : first, now));
        const auto gaps = settings.disabled ? std::vector<Span>() : find_gaps(db, cluster, period, {first, done});
        result["levels"].push_back({{"cluster", cluster.str()},
                                    {"level", usage::name_of(period)},
                                    {"done_until", marks ? Json(format_time((*marks)[period])) : Json()},
                                    {"lag_seconds", floor(period, now) - done},
                                    {"gaps", gaps.size()}});
        for (const Span gap : gaps) {
            result["gaps"].push_back({{"cluster", cluster.str()},
                                      {"level", usage::name_of(period)},
                                      {"from", format_time(gap.start)},
                                      {"to", format_time(gap.end)}});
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
