#include "rollup/purge.hpp"

#include "base/calendar.hpp"
#include "base/log.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/subprocess.hpp"
#include "rollup/coverage.hpp"
#include "storage/archive/expired.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/schema/shape.hpp"
#include "storage/usage/progress.hpp"
#include "storage/usage/purge_account.hpp"

namespace tally::rollup {
namespace {

namespace archive = storage::archive;
using storage::ClusterName;

/// Intake may need a row or a page that a delete has locked, so each holds few.
constexpr std::size_t rows_per_delete = 500;
constexpr std::chrono::hours script_time_max{24};

struct Kind {
    std::string_view table;
    Retention PurgePolicy::* retention;
    std::string_view flag_variable, time_variable;  ///< For ArchiveScript, after `SLURM_ARCHIVE_`.
};

constexpr std::array kinds{
    Kind{"event", &PurgePolicy::events, "EVENTS", "LAST_EVENT"},
    Kind{"suspend", &PurgePolicy::suspends, "SUSPEND", "LAST_SUSPEND"},
    Kind{"step", &PurgePolicy::steps, "STEPS", "LAST_STEP"},
    Kind{"job", &PurgePolicy::jobs, "JOBS", "LAST_JOB"},
    Kind{"resv", &PurgePolicy::reservations, "RESV", "LAST_RESV"},
    Kind{"txn", &PurgePolicy::transactions, "TXN", "LAST_TXN"},
    Kind{"job_env", &PurgePolicy::environments, "JOB_ENV", "LAST_JOB_ENV"},
    Kind{"job_script", &PurgePolicy::scripts, "JOB_SCRIPT", "LAST_JOB_SCRIPT"},
    Kind{"usage", &PurgePolicy::usage, "USAGE", "LAST_USAGE"},
};

struct Task {
    const archive::Layout& layout;
    const Kind& kind;
    Retention retention;
    archive::Expired expired;
    Purged result;
};

/// None if the policy keeps all of this table, or the cluster lacks it.
std::optional<Task> task_for(storage::Connection& db, const ClusterName& cluster, const archive::Layout& layout,
                             const PurgePolicy& policy, const PurgePolicy& configured, Time now) {
    if (!layout.is_global() && !storage::has_cluster_table(db, cluster, layout.table)) return std::nullopt;
    const Kind& kind = layout.period ? kinds.back() : *std::ranges::find(kinds, layout.table, &Kind::table);
    // Scripts and environments with no setting of their own go with the last job that used them.
    const bool with_jobs =
        layout.referrer && !(policy.*kind.retention).purges() && !(configured.*kind.retention).purges();
    // slurmdbd 22.05 keeps them for its archived jobs, and could not load them back.
    if (with_jobs && storage::shape_of(db, cluster) < layout.first_format()) return std::nullopt;
    const Retention retention = with_jobs ? policy.jobs : policy.*kind.retention;
    if (!retention.purges()) return std::nullopt;
    // A record stays until it has been rolled up.
    const auto marks = layout.bears_on_usage() || with_jobs ? usage::read_marks(db, cluster) : std::nullopt;
    const Time latest = marks ? calendar::floor(Period::hour, std::clamp<Time>((*marks)[Period::hour], 0, now)) : now;
    const Time cutoff = std::max<Time>(std::min(purge_cutoff(retention, now), latest), 0);
    return Task{layout,
                kind,
                retention,
                archive::Expired(db, cluster, layout, cutoff, with_jobs),
                {layout.full_name(cluster), cutoff, 0, retention.archive}};
}

std::vector<Task> tasks_for(storage::Connection& db, const ClusterName& cluster, const PurgePolicy& policy,
                            const PurgePolicy& configured, Time now) {
    std::vector<Task> tasks;
    for (const archive::Layout& layout : archive::layouts()) {
        if (auto task = task_for(db, cluster, layout, policy, configured, now)) tasks.push_back(std::move(*task));
    }
    return tasks;
}

void write_archive(const ClusterName& cluster, const Task& task, const archive::Batch& batch,
                   const std::string& folder) {
    const std::string name =
        fmt::format("{}_{}_table_archive_{}_{}", cluster.str(), task.layout.table,
                    calendar::format_time(calendar::floor(period_of(task.retention), batch.earliest_begin)),
                    calendar::format_time(task.result.before - 1));
    const std::string path = os::write_new_file(folder + '/' + name, batch.file);
    log::verbose("archived {} rows of {} in {}", batch.keys.size(), task.result.table, path);
}

usage::PurgedHours by_hour(std::span<const Span> times) {
    usage::PurgedHours hours;
    for (const Span row : times) {
        usage::PurgedHour& hour = hours[calendar::floor(Period::hour, row.end)];
        hour = {std::min({hour.earliest_begin, row.start, row.end}), std::max(hour.latest_end, row.end), hour.rows + 1};
    }
    return hours;
}

/// Once we have purged a table or loaded rows into it, its oldest row no longer shows what slurmdbd purged before.
usage::PurgeAccount open_account(storage::Connection& db, const ClusterName& cluster, const Kind& kind,
                                 const PurgePolicy& configured, Time now) {
    usage::PurgeAccount account(db, cluster, kind.table);
    account.open(account.is_open() ? 0 : inherited_purge(db, cluster, kind.table, configured.*kind.retention, now));
    return account;
}

/// Archives and deletes up to one file's rows of the table, and adds them to the result in `whole`. Returns how many.
u64 purge_batch(RetryingConnection& connection, const ClusterName& cluster, Task& whole, const PurgePolicy& policy,
                const PurgePolicy& configured, Time now) {
    const std::string what = "purge of " + whole.result.table;
    // A purge may take hours. Meanwhile a late record or a repair may have given older rows back to the rollup.
    std::optional<Task> current;
    connection.retry(what, [&] {
        if (auto found = task_for(connection.db(), cluster, whole.layout, policy, configured, now))
            current.emplace(std::move(*found));
    });
    if (!current) return 0;
    const Task& task = *current;
    std::optional<usage::PurgeAccount> account;
    if (task.layout.bears_on_usage())
        connection.retry(what,
                         [&] { account.emplace(open_account(connection.db(), cluster, task.kind, configured, now)); });
    archive::Batch batch;
    connection.retry(
        what, [&] { batch = task.expired.read(connection.db(), policy.rows_per_file, task.retention.archive, now); });
    if (task.retention.archive && !batch.keys.empty()) write_archive(cluster, task, batch, policy.archive_dir);

    u64 removed = 0;
    for (std::size_t at = 0; at < batch.keys.size(); at += rows_per_delete) {
        const auto keys = std::span(batch.keys).subspan(at, std::min(rows_per_delete, batch.keys.size() - at));
        u64 rows = 0;
        connection.commit(what, [&] {
            rows = task.expired.remove(connection.db(), keys);
            if (account)
                account->count_out(by_hour(std::span(batch.times).subspan(at, keys.size())), static_cast<i64>(rows));
        });
        removed += rows;
    }
    whole.result.rows += removed;
    return removed;
}

void run_archive_script(RetryingConnection& connection, const ClusterName& cluster, const PurgePolicy& policy,
                        Time now) {
    std::vector<std::string> environment{"PATH=/usr/bin:/bin:/usr/sbin:/sbin",
                                         "SLURM_ARCHIVE_CLUSTER=" + cluster.str()};
    for (const Kind& kind : kinds) {
        const Retention retention = policy.*kind.retention;
        if (!retention.purges()) continue;
        environment.push_back(fmt::format("SLURM_ARCHIVE_{}={:d}", kind.flag_variable, retention.archive));
        environment.push_back(fmt::format("SLURM_ARCHIVE_{}={}", kind.time_variable, purge_cutoff(retention, now) - 1));
    }
    os::run({{policy.archive_script}, environment, script_time_max}, connection.stop_token());
}

}  // namespace

PurgePolicy in_unit(PurgePolicy policy, Period unit) {
    for (const Kind& kind : kinds) {
        if (period_of(policy.*kind.retention) != unit) policy.*kind.retention = {};
    }
    return policy;
}

PurgePolicy with_archives(PurgePolicy policy, bool archived) {
    for (const Kind& kind : kinds) (policy.*kind.retention).archive = archived;
    return policy;
}

bool purges_anything(const PurgePolicy& policy) {
    return std::ranges::any_of(kinds, [&](const Kind& kind) { return (policy.*kind.retention).purges(); });
}

void note_inherited_purges(storage::Connection& db, const PurgePolicy& configured, Time now) {
    for (const ClusterName& cluster : storage::live_clusters(db)) {
        for (const Kind& kind : kinds) {
            const bool inferred = kind.table == "job" || kind.table == "event";
            if (inferred && (configured.*kind.retention).purges() &&
                !usage::PurgeAccount(db, cluster, kind.table).is_open())
                open_account(db, cluster, kind, configured, now);
        }
    }
}

std::vector<Purged> preview_purge(storage::Connection& db, const ClusterName& cluster, const PurgePolicy& policy,
                                  Time now) {
    std::vector<Purged> results;
    for (Task& task : tasks_for(db, cluster, policy, policy, now)) {
        task.result.rows = task.expired.count(db);
        results.push_back(task.result);
    }
    return results;
}

std::vector<Purged> purge(RetryingConnection& connection, const ClusterName& cluster, const PurgePolicy& policy,
                          const PurgePolicy& configured, Time now) {
    std::vector<Purged> results;
    if (!policy.archive_script.empty()) {
        run_archive_script(connection, cluster, policy, now);
        return results;
    }
    storage::Connection& db = connection.db();
    for (Task& task : tasks_for(db, cluster, policy, configured, now)) {
        while (purge_batch(connection, cluster, task, policy, configured, now) > 0) {
        }
        if (task.result.rows > 0) {
            log::info("{} {} rows of {} from before {}", task.result.archived ? "archived and purged" : "purged",
                      task.result.rows, task.result.table, calendar::format_time(task.result.before));
        }
        results.push_back(task.result);
    }
    return results;
}

std::vector<Purged> purge_in_turns(RetryingConnection& connection, const ClusterName& cluster,
                                   const PurgePolicy& policy, const PurgePolicy& configured,
                                   const std::function<void(const Purged&, u64 rows)>& after_turn, Time now) {
    std::vector<Purged> results;
    for (Task& task : tasks_for(connection.db(), cluster, policy, configured, now)) {
        for (u64 rows = 1; rows > 0;) {
            connection.exclusively(cluster,
                                   [&] { rows = purge_batch(connection, cluster, task, policy, configured, now); });
            if (rows > 0) after_turn(task.result, rows);
        }
        results.push_back(task.result);
    }
    return results;
}

}  // namespace tally::rollup
