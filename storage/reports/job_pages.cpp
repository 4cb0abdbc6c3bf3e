#include "storage/reports/job_pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/span.hpp"
#include "protocol/hostlist.hpp"
#include "protocol/tres.hpp"
#include "storage/admin/names.hpp"
#include "storage/db/columns.hpp"
#include "storage/history/conditions.hpp"
#include "storage/reports/gpus.hpp"
#include "storage/reports/user_names.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::storage::reports {
namespace {

using namespace protocol;

constexpr u32 page_rows = 2000;
constexpr std::size_t page_bytes = 4 << 20;

/// How far before the range a GPU job still marks its nodes as having GPUs.
constexpr Time gpu_node_memory = Time{90} * 86'400;

constexpr Literal held_tres = "if(tres_alloc = '', tres_req, tres_alloc)";

constexpr auto line_columns = [](auto& column, Is<JobLine> auto& job) {
    column("id_job", job.job_id);
    column("id_array_job", job.array_job_id);
    column("id_array_task", job.array_task_id);
    column("id_user", job.uid);
    column("job_name", job.name);
    column("account", job.account);
    column("`partition`", job.partition);
    column("wckey", job.wckey);
    column("state", job.state);
    column("exit_code", job.exit_code);
    column("time_submit", job.submit);
    column("time_eligible", job.eligible);
    column("time_start", job.start);
    column("time_end", job.end);
    column("mod_time", job.modified);
    column("time_suspended", job.suspended);
    column("timelimit", job.time_limit);
    column("if(time_start, nullif(nodelist, 'None assigned'), null)", job.nodes);
    column(held_tres, job.tres);
    column("derived_es", job.comment);
    column("admin_comment", job.admin_comment);
};

Sql numbered(const std::vector<JobNumber>& numbers) {
    std::vector<u32> ids;
    Sql tasks;
    for (const auto& [id, task] : numbers) {
        if (id == 0) continue;  // In the columns of arrays and heterogeneous jobs, 0 means none.
        if (task == no_val) ids.push_back(id);
        if (task != no_val) tasks.append(" or id_array_job = ? and id_array_task = ?", id, task);
    }
    return Sql("id_job in (?) or id_array_job in (?) or het_job_id in (?)?", ids, ids, ids, tasks);
}

/// The conditions that SQL can check.
Filter page_filter(Connection& db, const Scope& scope, const JobPageQuery& query) {
    Filter filter = scope.filter(db);
    if (query.from) filter.require("time_end >= ? or time_end = 0", query.from);
    if (query.to) filter.require("time_submit < ?", query.to);
    if (query.changed_since) filter.require("mod_time >= ?", query.changed_since);
    if (!query.jobs.empty()) filter.require("?", numbered(query.jobs));
    if (query.cpus_min > 0 || query.cpus_max != infinite)
        filter.require("? between ? and ?", tres_count(held_tres, tres_id::cpu), query.cpus_min, query.cpus_max);
    return filter.any_of("state", query.states).any_of("job_name", query.names).any_of("wckey", query.wckeys);
}

bool ran_on_any(const JobLine& job, const std::vector<std::string>& sorted_nodes) {
    return std::ranges::any_of(expand_hostlist(job.nodes),
                               [&](const std::string& node) { return std::ranges::binary_search(sorted_nodes, node); });
}

/// While a job is suspended, time_suspended holds the time of that suspension minus the length of its earlier ones.
void count_seconds(JobLine& job, Time now) {
    if (job.state == job_state::suspended) job.suspended = Span{static_cast<Time>(job.suspended), now}.seconds();
    const u64 span = job.start ? Span{job.start, job.end ? job.end : now}.seconds() : 0;
    job.elapsed = span - std::min(span, job.suspended);
}

/// Turns rows into lines, and applies the conditions that need their TRES or nodes taken apart.
class PageReader {
public:
    PageReader(Connection& db, const Scope& scope, const JobPageQuery& query)
        : db_(db), scope_(scope), query_(query), nodes_(expand_hostlist(query.nodes.value_or(""))) {
        std::ranges::sort(nodes_);
        for (const std::string& type : query.gpu_types) gpu_types_.push_back(admin::folded(type));
    }

    bool read(PagePosition& position, Time now) {
        // The association's columns get other names, so that those in the filter can only be the job's.
        const Sql select(
            "select ?, job_db_inx, id_qos, owner from ? j left join (select id_assoc as owned, user as owner from ?) o"
            " on owned = id_assoc where job_db_inx between ? and ? and ? order by job_db_inx limit ?",
            column_names<JobLine>(line_columns), scope_.cluster.table("job"), scope_.cluster.table("assoc"),
            position.next_index, position.last_index, page_filter(db_, scope_, query_).sql(), page_rows);
        std::size_t count = 0, bytes = 0;
        for (Rows rows = db_.stream(select); rows.next();) {
            JobLine job{.cluster = scope_.cluster.str()};
            const std::size_t more = read_record(rows, line_columns, job);
            const auto index = rows.get<u64>(more);
            if (take_tres(job) && (!query_.nodes || ran_on_any(job, nodes_)) &&
                (!query_.on_gpu_nodes || ran_on_any(job, position.gpu_nodes))) {
                job.qos = qos_[rows.get<u32>(more + 1)];
                job.user = rows.view(more + 2).empty() ? users_.of_uid(job.uid) : rows.view(more + 2);
                count_seconds(job, now);
                bytes += job.nodes.size() + job.comment.size() + job.admin_comment.size();
                lines_.emplace_hint(lines_.end(), index, std::move(job));
            }
            if (index == position.last_index) return false;
            position.next_index = index + 1;
            if (++count == page_rows || bytes > page_bytes) return true;
        }
        return false;
    }

    void finish(std::vector<JobLine>& jobs) {
        std::vector<u64> ended_on_gpus;
        for (const auto& [index, job] : lines_) {
            if (job.gpus > 0 && job.start && job.end) ended_on_gpus.push_back(index);
        }
        for (const auto& [index, work] : read_gpu_work(db_, scope_.cluster, gpus_, ended_on_gpus)) {
            JobLine& job = lines_.at(index);
            const double held = static_cast<double>(job.gpus) * static_cast<double>(std::max<u64>(job.elapsed, 1));
            job.gpu_util = static_cast<u32>(std::min(work / held, 100.0));
        }
        jobs.reserve(jobs.size() + lines_.size());
        for (auto& [index, job] : lines_) {
            if (query_.gpu_util_below == no_val || job.gpu_util < query_.gpu_util_below) jobs.push_back(std::move(job));
        }
    }

private:
    /// False if the job's GPUs are not those asked for.
    bool take_tres(JobLine& job) {
        std::vector<TresCount> counts = parse_tres(std::exchange(job.tres, {}));
        std::erase_if(counts, [](const TresCount& tres) { return tres.count >= no_val64; });
        for (const auto& [id, count] : counts) {
            if (id == tres_id::cpu) job.cpus = count;
            if (id == tres_id::mem) job.memory = count;
            if (id == tres_id::node) job.node_count = count;
            auto name = tres_.find(id);
            if (name == tres_.end()) name = tres_.emplace(id, std::to_string(id)).first;
            if (!job.tres.empty()) job.tres += ',';
            job.tres.append(name->second).append("=").append(fmt::format_int(count).c_str());
        }
        const std::vector<std::string> types = gpus_.types_in(counts);
        job.gpus = gpus_.total(counts);
        job.gpu_types = fmt::format("{}", fmt::join(types, ","));
        const auto is_wanted = [&](const std::string& type) {
            return std::ranges::count(gpu_types_, admin::folded(type)) > 0;
        };
        return job.gpus >= query_.gpus_min && job.gpus <= query_.gpus_max &&
               (gpu_types_.empty() || std::ranges::any_of(types, is_wanted));
    }

    Connection& db_;
    const Scope& scope_;
    const JobPageQuery& query_;
    std::vector<std::string> nodes_, gpu_types_;
    std::map<u32, std::string> tres_ = usage::tres_names(db_), qos_ = usage::qos_names(db_);
    const GpuTres gpus_{tres_};
    UserNames users_;
    std::map<u64, JobLine> lines_;
};

/// Refuses a condition on a TRES that is not tracked, since the empty result would look like an answer.
void check_gpu_conditions(const GpuTres& gpus, const JobPageQuery& query) {
    const auto refuse = [](const std::string& cause) {
        throw Error(Code::invalid_argument, cause + " is not tracked; see AccountingStorageTRES in slurm.conf");
    };
    for (const std::string& type : query.gpu_types) {
        const auto is_it = [&](const auto& tracked) { return admin::folded(tracked.second) == admin::folded(type); };
        if (std::ranges::none_of(gpus.types(), is_it)) refuse("gres/gpu:" + type);
    }
    if (query.gpu_util_below != no_val && !gpus.util_id()) refuse("gres/gpuutil");
    if ((query.on_gpu_nodes || query.gpus_min > 0) && !gpus.tracks_any()) refuse("gres/gpu");
}

}  // namespace

std::optional<PagePosition> first_position(Connection& db, const Scope& scope, const JobPageQuery& query, Time now) {
    const GpuTres gpus(usage::tres_names(db));
    check_gpu_conditions(gpus, query);
    // With these bounds, pages in the order of the key need not read the years before and after.
    Rows bounds = db.query(Sql("select min(job_db_inx), max(job_db_inx) from ? where ?", scope.cluster.table("job"),
                               page_filter(db, scope, query).sql()));
    if (!bounds.next() || bounds.is_null(0)) return std::nullopt;
    PagePosition position{scope.cluster.str(), bounds.get<u64>(0), bounds.get<u64>(1)};
    const Time since = std::min(query.from ? query.from : query.changed_since, now) - gpu_node_memory;
    if (query.on_gpu_nodes) position.gpu_nodes = find_gpu_nodes(db, scope.cluster, gpus, since);
    return position;
}

bool read_page(Connection& db, const Scope& scope, const JobPageQuery& query, Time now, PagePosition& position,
               std::vector<JobLine>& jobs) {
    PageReader reader(db, scope, query);
    const bool more = reader.read(position, now);
    reader.finish(jobs);
    return more;
}

}  // namespace tally::storage::reports
