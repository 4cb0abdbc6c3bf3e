#include "storage/jobs/query.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <unordered_map>

#include "storage/admin/edit.hpp"
#include "storage/db/columns.hpp"
#include "storage/db/pages.hpp"
#include "storage/jobs/selection.hpp"
#include "storage/jobs/times.hpp"
#include "storage/schema.hpp"
#include "storage/task_stats.hpp"

namespace tally::storage::jobs {
namespace {

using namespace protocol;
namespace flag = job_query_flag;

/// The server reads this many jobs in well under a millisecond, so whatever waits for its core does not wait long.
constexpr std::size_t short_page_size = 32;

/// Each row of a job joined with its steps repeats the job, so the join pays only for a few.
constexpr std::size_t joined_steps_max = 16;

constexpr auto job_columns = [](auto& column, Is<Job> auto& job) {
    column("j.job_db_inx", job.db_index);
    column("coalesce(nullif(a.acct, ''), nullif(account, ''))", job.account);
    column("a.lineage", job.lineage);
    column("a.user", job.user);
    column("admin_comment", job.admin_comment);
    column("array_max_tasks", job.array_max_tasks);
    column("nullif(array_task_str, '')", job.array_task_str);
    column("constraints", job.constraints);
    column("j.container", job.container);
    column("cpus_req", job.req_cpus);
    column("derived_ec", job.derived_exit_code);
    column("derived_es", job.comment);
    column({"exclusive", Schema::v26_05}, job.exclusive);
    column("j.exit_code", job.exit_code);
    column("extra", job.extra);
    column("failed_node", job.failed_node);
    column("j.flags", job.flags);
    column("het_job_id", job.het_job_id);
    column("het_job_offset", job.het_job_offset);
    column("id_array_job", job.array_job_id);
    column("id_array_task", job.array_task_id);
    column("j.id_assoc", job.assoc_id);
    column("id_block", job.block_id);
    column("id_group", job.gid);
    column("id_job", job.job_id);
    column("id_qos", job.qos_id);
    column("id_resv", job.resv_id);
    column("id_user", job.uid);
    column("id_wckey", job.wckey_id);
    column("job_name", job.name);
    column("ifnull(j.kill_requid, 4294967295)", job.kill_uid);
    column("licenses", job.licenses);
    column("mcs_label", job.mcs_label);
    column("mem_req", job.req_mem);
    column("j.nodelist", job.nodes);
    column("j.nodes_alloc", job.alloc_nodes);
    column({"oversubscribe", Schema::v26_05}, job.oversubscribe);
    column("j.`partition`", job.partition);
    column("j.priority", job.priority);
    column("qos_req", job.qos_req);
    column("restart_cnt", job.restart_count);
    column({"nullif(resv_req, '')", Schema::v25_05}, job.resv_req);
    column({"segment_size", Schema::v25_05}, job.segment_size);
    column({"sluid", Schema::v26_05}, job.sluid);
    column("j.state", job.state);
    column("state_reason_prev", job.state_reason_prev);
    column("j.std_err", job.std_err);
    column("j.std_in", job.std_in);
    column("j.std_out", job.std_out);
    column("j.submit_line", job.submit_line);
    column("system_comment", job.system_comment);
    column("time_eligible", job.eligible);
    column("j.time_end", job.end);
    column("j.time_start", job.start);
    column("time_submit", job.submit);
    column("j.time_suspended", job.suspended);
    column("j.timelimit", job.time_limit);
    column("j.tres_alloc", job.tres_alloc);
    column("tres_req", job.tres_req);
    column("wckey", job.wckey);
    column("work_dir", job.work_dir);
};

constexpr auto step_columns = [](auto& column, Is<Step> auto& step) {
    column("act_cpufreq", step.stats.act_cpufreq);
    column("consumed_energy", step.stats.consumed_energy);
    column("s.container", step.container);
    column({"cwd", Schema::v25_05}, step.cwd);
    column("s.exit_code", step.exit_code);
    column("id_step", step.id.step_id);
    column("ifnull(s.kill_requid, 4294967295)", step.kill_uid);
    column("s.nodelist", step.nodes);
    column("s.nodes_alloc", step.node_count);
    column("req_cpufreq", step.req_cpufreq_max);
    column("req_cpufreq_gov", step.req_cpufreq_gov);
    column("req_cpufreq_min", step.req_cpufreq_min);
    column("s.state", step.state);
    column({"s.std_err", Schema::v25_05}, step.std_err);
    column({"s.std_in", Schema::v25_05}, step.std_in);
    column({"s.std_out", Schema::v25_05}, step.std_out);
    column("step_het_comp", step.id.het_component);
    column("step_name", step.name);
    column("s.submit_line", step.submit_line);
    column("sys_sec", step.sys_cpu_sec);
    column("sys_usec", step.sys_cpu_usec);
    column("task_cnt", step.task_count);
    column("task_dist", step.task_dist);
    column("s.time_end", step.end);
    column("s.time_start", step.start);
    column("s.time_suspended", step.suspended);
    column({"s.timelimit", Schema::v25_05}, step.time_limit);
    column("s.tres_alloc", step.tres_alloc);
    column("user_sec", step.user_cpu_sec);
    column("user_usec", step.user_cpu_usec);
    task_stats_columns(column, step.stats.in, step.stats.out);
};

bool names_job(const JobSelector& selector, const Job& job) {
    if (selector.id.sluid) return selector.id.sluid == job.db_index || selector.id.sluid == job.sluid;
    const u32 id = selector.id.job_id;
    return (id == job.job_id || id == job.het_job_id || id == job.array_job_id) &&
           (selector.array_task_id == no_val || selector.array_task_id == job.array_task_id) &&
           (selector.het_job_offset == no_val || selector.het_job_offset == job.het_job_offset);
}

/// Reads whole jobs, a page at a time: usually one query for the jobs and one for their steps.
class PageReader {
public:
    PageReader(Connection& db, const ClusterName& cluster, const JobQuery& query, const NodeFilter* nodes, Time now)
        : db_(db),
          cluster_(cluster),
          schema_(schema_of(db, cluster)),
          query_(query),
          nodes_(nodes),
          window_{query.usage_start, query.usage_end, now, !(query.flags & flag::no_truncate)} {
        if (window_.truncate && (!window_.end || window_.end > now)) window_.end = now;
        const bool only_pending = query.states == List<std::string>({std::to_string(job_state::pending)});
        with_steps_ = !only_pending && !(query.flags & (flag::no_steps | flag::runaway));
        names_steps_ =
            std::ranges::any_of(items(query.jobs), [](const JobSelector& job) { return job.id.step_id != no_val; });
    }

    void read(std::span<const u64> page) {
        begin(page);
        for (Rows rows = job_rows({"primary", Sql("j.job_db_inx in (?)", indexes_)}); rows.next();) load_job(rows);
        if (with_steps_) read_steps();
        settle();
    }

    /// Makes a page of the job that the lookup finds, if any, with one statement. False if it finds several jobs, or
    /// many steps, or if every step's row would repeat a script.
    bool read_if_small(Lookup lookup) {
        if (with_steps_ && (query_.flags & (flag::script | flag::env))) return false;
        lookup.condition.append(" limit ?", joined_steps_max + 1);
        std::size_t count = 0;
        std::size_t step_at = 0;
        for (Rows rows = job_rows(lookup, with_steps_); rows.next();) {
            if (count++ == 0) {
                begin(std::array{rows.get<u64>(0)});
                step_at = load_job(rows);
            }
            if (count > joined_steps_max || rows.get<u64>(0) != indexes_.front()) return false;
            if (with_steps_ && rows.get<std::optional<u64>>(step_at)) load_step(rows, step_at);
        }
        for (Entry& entry : page()) {
            std::ranges::sort(std::span(entry.job.steps).first(entry.step_count), {}, [](const Step& step) {
                return std::pair(static_cast<i32>(step.id.step_id), step.id.het_component);
            });
        }
        settle();
        return true;
    }

    /// Hands out the page last read. It does not use the database.
    void deliver(const std::function<void(const Job&)>& visit) {
        for (Entry& entry : page()) {
            entry.job.steps.resize(std::exchange(entry.step_count, 0));
            if (entry.found) visit(entry.job);
        }
    }

private:
    /// Kept from page to page, so that its strings need not be allocated again.
    struct Entry {
        Job job;
        bool found = false;
        bool ended = false;
        Time stored_start = 0;
        std::size_t step_count = 0;
        std::vector<u32> steps_wanted;  ///< Empty for all.
    };

    Sql shared_text(u32 wanted, Literal column, std::string_view table, Literal index) const {
        return query_.flags & wanted ? Sql("(select ? from ? where hash_inx = ?)", column, cluster_.table(table), index)
                                     : Sql("''");
    }

    std::span<Entry> page() { return std::span(entries_).first(page_size_); }

    void begin(std::span<const u64> indexes) {
        page_size_ = indexes.size();
        indexes_ = in_list(indexes);
        if (entries_.size() < page_size_) entries_.resize(page_size_);
        by_index_.clear();
        for (std::size_t at = 0; at < page_size_; ++at) {
            entries_[at].found = false;
            by_index_[indexes[at]] = &entries_[at];
        }
    }

    Sql step_fields() const {
        return Sql("s.job_db_inx, ??", column_names<Step>(step_columns, schema_), nodes_ ? Sql(", s.node_inx") : Sql());
    }

    Sql step_in_window() const {
        return Sql("s.time_start <= ? and (s.time_end = 0 or s.time_end >= ?)", window_.end, window_.start);
    }

    Rows job_rows(const Lookup& lookup, bool joins_steps = false) {
        Sql fields("?, ?, ?", column_names<Job>(job_columns, schema_),
                   shared_text(flag::script, "batch_script", "job_script", "script_hash_inx"),
                   shared_text(flag::env, "env_vars", "job_env", "env_hash_inx"));
        Sql tables("? j force index (?) left join ? a using (id_assoc)", cluster_.table("job"), lookup.indexes,
                   cluster_.table("assoc"));
        if (joins_steps) {
            fields.append(", ?", step_fields());
            tables.append(" left join ? s force index (primary) on s.job_db_inx = j.job_db_inx and ?",
                          cluster_.table("step"), step_in_window());
        }
        return db_.stream(Sql("select ? from ? where ?", fields, tables, lookup.condition));
    }

    /// Returns the first column not used.
    std::size_t load_job(const Rows& rows) {
        Entry& entry = *by_index_.at(rows.get<u64>(0));
        Job& job = entry.job;
        std::size_t next = read_record(rows, job_columns, job);
        for (Text* text : {&job.script, &job.env}) rows.load(next++, *text);
        job.resv_name.reset();
        entry.found = true;
        entry.ended = job.end != 0;
        entry.stored_start = job.start;
        complete(job);
        choose_steps(entry);
        return next;
    }

    void settle() {
        read_reservation_names();
        std::map<u64, std::vector<Pause>> pauses = read_pauses(page());
        for (Entry& entry : page()) {
            if (!entry.found) continue;
            settle_times(entry.job, window_, pauses.empty() ? std::span<Pause>() : pauses[entry.job.db_index]);
            for (Step& step : std::span(entry.job.steps).first(entry.step_count))
                settle_times(step, entry.job, entry.ended, window_);
        }
    }

    /// A job that has started belongs to the row of its start; one that waits, to any that is not over.
    void read_reservation_names() {
        if (std::ranges::none_of(page(), [](const Entry& entry) { return entry.job.resv_id; })) return;
        Rows rows =
            db_.stream(Sql("select job_db_inx, (select nullif(resv_name, '') from ? r where r.id_resv = j.id_resv"
                           " and (j.time_start = 0 or r.time_start <= j.time_start)"
                           " and (r.time_end = 0 or r.time_end >= if(j.time_start, j.time_start, j.time_submit))"
                           " order by r.time_start desc limit 1)"
                           " from ? j force index (primary) where job_db_inx in (?) and id_resv != 0",
                           cluster_.table("resv"), cluster_.table("job"), indexes_));
        while (rows.next()) rows.load(1, by_index_.at(rows.get<u64>(0))->job.resv_name);
    }

    void complete(Job& job) const {
        job.cluster = cluster_.str();
        if (!job.array_job_id && !job.array_task_id) job.array_task_id = no_val;
        if (!job.het_job_id && !job.het_job_offset) job.het_job_offset = no_val;
        if (!job.mcs_label) job.mcs_label = "";
        if (!job.nodes || *job.nodes == "(null)") job.nodes = "(unknown)";
    }

    /// With `--jobs=7.0` the client shows the step without its job.
    void choose_steps(Entry& entry) const {
        entry.steps_wanted.clear();
        entry.job.show_full = 1;
        if (!names_steps_ || !with_steps_) return;
        for (const JobSelector& selector : *query_.jobs) {
            if (!names_job(selector, entry.job)) continue;
            entry.job.show_full = selector.id.step_id == no_val;
            if (entry.job.show_full) return;
            entry.steps_wanted.push_back(selector.id.step_id);
        }
    }

    std::map<u64, std::vector<Pause>> read_pauses(std::span<const Entry> entries) {
        std::map<u64, std::vector<Pause>> pauses;
        if (!window_.truncate || std::ranges::none_of(entries, [](const Entry& entry) { return entry.job.suspended; }))
            return pauses;
        Rows rows = db_.stream(Sql("select job_db_inx, time_start, time_end from ? where job_db_inx in (?)",
                                   cluster_.table("suspend"), indexes_));
        while (rows.next()) pauses[rows.get<u64>(0)].push_back({rows.get<Time>(1), rows.get<Time>(2)});
        return pauses;
    }

    void read_steps() {
        Rows rows =
            db_.stream(Sql("select ? from ? s force index (primary) where job_db_inx in (?) and ?"
                           " order by job_db_inx, id_step, step_het_comp",
                           step_fields(), cluster_.table("step"), indexes_, step_in_window()));
        while (rows.next()) load_step(rows, 0);
    }

    void load_step(const Rows& rows, std::size_t at) {
        Entry& entry = *by_index_.at(rows.get<u64>(at));
        std::vector<Step>& steps = entry.job.steps;
        if (steps.size() == entry.step_count) steps.emplace_back();
        Step& step = steps[entry.step_count];
        const std::size_t next = read_record(rows, step_columns, step, at + 1);
        if (nodes_ && !nodes_->matches(rows.view(next), entry.stored_start)) return;
        if (!entry.steps_wanted.empty() && std::ranges::count(entry.steps_wanted, step.id.step_id) == 0) return;
        step.id.job_id = entry.job.job_id;
        step.total_cpu_sec = step.user_cpu_sec + step.sys_cpu_sec;
        step.total_cpu_usec = step.user_cpu_usec + step.sys_cpu_usec;
        ++entry.step_count;
    }

    Connection& db_;
    const ClusterName& cluster_;
    const Schema schema_;
    const JobQuery& query_;
    const NodeFilter* nodes_;
    Window window_;
    bool with_steps_;
    bool names_steps_;
    std::size_t page_size_ = 0;
    std::vector<u64> indexes_;
    std::vector<Entry> entries_;
    std::unordered_map<u64, Entry*> by_index_;
};

void visit_cluster(Connection& db, const ClusterName& cluster, const JobQuery& query,
                   const std::optional<Viewer>& viewer, Time now, const std::function<void(const Job&)>& visit,
                   const std::function<bool()>& must_give_way) {
    // Hooks ask for single jobs in great numbers, and the server takes longer to plan a statement than to run it.
    if (const auto lookup = lookup_by_id(cluster, query, viewer)) {
        PageReader reader(db, cluster, query, nullptr, now);
        if (reader.read_if_small(*lookup)) return reader.deliver(visit);
    }
    std::optional<NodeFilter> filter;
    if (query.used_nodes)
        filter.emplace(db, cluster, *query.used_nodes, query.usage_start, query.usage_end ? query.usage_end : now);
    const NodeFilter* nodes = filter ? &*filter : nullptr;
    const std::vector<u64> indexes = select_jobs(db, cluster, query, viewer, nodes);

    // While one page is handed out, the database works on the next.
    std::array readers{PageReader(db, cluster, query, nodes, now), PageReader(db, cluster, query, nodes, now)};
    std::future<void> delivery;
    for (std::size_t at = 0, turn = 0; at < indexes.size(); ++turn) {
        const bool gives_way = must_give_way && must_give_way();
        const std::size_t count = std::min(gives_way ? short_page_size : page_size, indexes.size() - at);
        PageReader& reader = readers.at(turn % readers.size());
        reader.read(std::span(indexes).subspan(at, count));
        at += count;
        if (delivery.valid()) delivery.get();
        const std::launch launch = gives_way || at == indexes.size() ? std::launch::deferred : std::launch::async;
        delivery = std::async(launch, &PageReader::deliver, &reader, std::cref(visit));
    }
    if (delivery.valid()) delivery.get();
}

}  // namespace

void for_each_job(Connection& db, JobQuery query, const std::optional<Viewer>& viewer, Time now,
                  const std::function<void(const Job&)>& visit, const std::function<bool()>& must_give_way) {
    apply_default_window(query, now);
    // One cluster, rightly spelt, is the usual case, and needs no look-up. If it has no tables, nothing has been
    // visited.
    if (items(query.clusters).size() == 1 && ClusterName::is_valid(query.clusters->front())) {
        try {
            return visit_cluster(db, ClusterName(query.clusters->front()), query, viewer, now, visit, must_give_way);
        } catch (const DbError& error) {
            if (error.fault() != Fault::missing) throw;
        }
    }
    for (const ClusterName& cluster : admin::chosen_clusters(db, query.clusters))
        visit_cluster(db, cluster, query, viewer, now, visit, must_give_way);
}

}  // namespace tally::storage::jobs
