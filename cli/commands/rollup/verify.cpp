#include <nlohmann/json.hpp>

#include "base/calendar.hpp"
#include "cli/arguments/dates.hpp"
#include "cli/commands/rollup/progress.hpp"
#include "rollup/saturating.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::cli {
namespace {

using namespace rollup;
using usage::Row;

/// Adds up where the stored rows of one cluster differ from the computed ones.
class Differences {
public:
    Differences(storage::Connection& db, const storage::ClusterName& cluster)
        : cluster_(cluster.str()), accounts_(usage::account_names(db, cluster)), tres_(usage::tres_names(db)) {}

    void add(Subject subject, Period period, const Changes& changes) {
        for (std::size_t at = 0; at < changes.written.size(); ++at) {
            add(subject, period, changes.replaced[at], changes.written[at]);
        }
        for (const Row* stale : changes.removed) add(subject, period, stale, nullptr);
    }

    void report(Json& result) const {
        for (const auto& [key, seconds] : by_account_) {
            const auto& [period, account, tres] = key;
            result["accounts"].push_back({{"cluster", cluster_},
                                          {"level", usage::name_of(period)},
                                          {"account", account},
                                          {"tres", name_in(tres_, tres)},
                                          {"hours_missing", static_cast<double>(seconds.missing) / 3600},
                                          {"hours_excess", static_cast<double>(seconds.excess) / 3600}});
        }
        for (const auto& [key, rows] : by_table_) {
            result["tables"].push_back(
                {{"table", fmt::format("{}_{}_table", cluster_, usage::table_name(key.second, key.first))},
                 {"rows_missing", rows.missing},
                 {"rows_wrong", rows.wrong},
                 {"rows_stale", rows.excess}});
        }
    }

private:
    struct Sums {
        u64 missing = 0, excess = 0, wrong = 0;
    };

    static std::string name_in(const std::map<u32, std::string>& names, u32 id) {
        const auto found = names.find(id);
        return found == names.end() ? fmt::format("(id {})", id) : found->second;
    }

    void add(Subject subject, Period period, const Row* stored, const Row* right) {
        Sums& rows = by_table_[{period, subject}];
        ++(!stored ? rows.missing : !right ? rows.excess : rows.wrong);
        if (subject != Subject::association) return;
        const usage::Series series = (stored ? stored : right)->series;
        const u64 has = stored ? stored->amounts.alloc : 0;
        const u64 due = right ? right->amounts.alloc : 0;
        Sums& seconds = by_account_[{period, name_in(accounts_, series.id), series.tres}];
        grow(seconds.missing, minus(due, has));
        grow(seconds.excess, minus(has, due));
    }

    std::string cluster_;
    std::map<u32, std::string> accounts_, tres_;
    std::map<std::tuple<Period, std::string, u32>, Sums> by_account_;
    std::map<std::pair<Period, Subject>, Sums> by_table_;
};

void verify(RetryingConnection& connection, const storage::ClusterName& cluster, const Settings& settings, Span hours,
            Json& result) {
    // What the daemon has yet to roll up is not wrong.
    if (const auto marks = usage::read_marks(connection.db(), cluster)) {
        hours.end = std::clamp(calendar::floor(Period::hour, (*marks)[Period::hour]), hours.start, hours.end);
    }
    Differences differences(connection.db(), cluster);
    Progress progress(cluster.str());
    Observer observer = showing(progress);
    observer.changes = [&](Subject subject, Period period, const Changes& changes) {
        differences.add(subject, period, changes);
    };
    const Request request{.start = hours.start,
                          .end = hours.end,
                          .on_purged = OnPurged::keep,
                          .fill_gaps = false,
                          .complete_parents = true,
                          .dry_run = true};
    const Report report = roll_up(connection, cluster, settings, request, observer);
    differences.report(result);
    result["checked"].push_back({{"cluster", cluster.str()},
                                 {"from", calendar::format_time(hours.start)},
                                 {"to", calendar::format_time(hours.end)},
                                 {"purged_before", time_or_null(report.kept_before)}});
}

void print(const Json& result, Span asked) {
    for (const char* part : {"accounts", "tables"}) {
        print_table(result[part]);
        if (!result[part].empty()) fmt::print("\n");
    }
    for (const Json& checked : result["checked"]) {
        const auto text = [&](const char* key) { return checked[key].get<std::string>(); };
        fmt::print("{}: checked from {} to {}{}\n", text("cluster"), text("from"), text("to"),
                   text("to") == calendar::format_time(asked.end) ? "" : "; later hours have not been rolled up yet");
        if (checked["purged_before"].is_null()) continue;
        fmt::print("{}: not checked where it rests on records purged before {}\n", text("cluster"),
                   text("purged_before"));
    }
    fmt::print("{} under UsageRules={}\n",
               result["tables"].empty() ? "No differences" : "The stored usage differs from the records",
               result["rules"].get<std::string>());
}

Status verify(const Invocation& invocation) {
    const Span hours = hours_asked(invocation, calendar::now());
    Settings settings = invocation.config().rollup;
    const std::string rules = invocation.value("--rules", settings.rules == UsageRules::exact ? "exact" : "slurm");
    settings.rules = rules == "exact" ? UsageRules::exact : UsageRules::slurm;
    settings.disabled = false;

    RetryingConnection connection(invocation.login());
    Json result{{"rules", rules}, {"checked", Json::array()}, {"accounts", Json::array()}, {"tables", Json::array()}};
    for (const auto& cluster : invocation.clusters(connection.db()))
        verify(connection, cluster, settings, hours, result);
    invocation.json ? print_json(result) : print(result, hours);
    return result["tables"].empty() ? Status::ok : Status::findings;
}

}  // namespace

Command rollup_verify() {
    return {"rollup",
            "verify",
            "Compare the stored usage with the records, without writing. Exits with 1 if they differ",
            "tallyctl rollup verify --from now-7days --to now",
            {
                from_option,
                to_option,
                cluster_option,
                {"--rules", "slurm|exact", "The billing rules to compute by, in place of UsageRules"},
            },
            verify};
}

}  // namespace tally::cli
