#include "storage/reports/measured_runs.hpp"

#include "storage/db/pages.hpp"
#include "storage/reports/gpus.hpp"
#include "storage/reports/user_names.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::storage::reports {
namespace {

/// Reads runs by their key, a page at a time, so that their steps can be read in between.
class MeasuredPages {
public:
    using Page = std::map<u64, MeasuredRun>;

    MeasuredPages(Connection& db, const Scope& scope, u32 group_by) : db_(db), scope_(scope), group_by_(group_by) {}

    /// `read_more(rows, column, run)` takes the columns `more`.
    void read(const Sql& condition, Literal more, const auto& read_more, const auto& take_page) {
        const Identifier jobs = scope_.cluster.table("job");
        const Sql wanted = scope_.filter(db_).require("?", condition).sql();
        u64 next = 0, last = 0;
        {
            Rows bounds = db_.query(Sql("select min(job_db_inx), max(job_db_inx) from ? where ?", jobs, wanted));
            if (!bounds.next() || bounds.is_null(0)) return;
            bounds.read(next, last);
        }
        for (;;) {
            Page page;
            for (Rows rows =
                     db_.stream(Sql("select job_db_inx, time_eligible, time_start, time_end, id_qos, id_user, ?,"
                                    " ? from ? j force index (primary) where job_db_inx between ? and ? and ?"
                                    " order by job_db_inx limit ?",
                                    label_columns(), more, jobs, next, last, wanted, runs_per_page));
                 rows.next();) {
                MeasuredRun& run = page[rows.get<u64>(0)];
                rows.read(next, run.eligible, run.start, run.end);
                read_labels(rows, run.labels);
                read_more(rows, 9, run);
            }
            take_page(page);
            if (page.size() < runs_per_page || next++ == last) return;
        }
    }

private:
    static constexpr u32 runs_per_page = 4 * page_size;

    /// The user and account are those of the association, as in the usage report.
    Sql label_columns() const {
        namespace by = protocol::group_by;
        const auto of_owner = [&](Literal column) {
            return Sql("(select ? from ? a where a.id_assoc = j.id_assoc and a.user != '')", column,
                       scope_.cluster.table("assoc"));
        };
        return Sql("?, ?, ?", group_by_ & by::user ? of_owner("a.user") : Sql("null"),
                   group_by_ & by::account ? Sql("coalesce(?, account)", of_owner("a.acct")) : Sql("null"),
                   group_by_ & by::partition ? Literal("`partition`") : Literal("null"));
    }

    void read_labels(const Rows& rows, protocol::UsageLabels& labels) {
        namespace by = protocol::group_by;
        if (group_by_ & by::cluster) labels.cluster = scope_.cluster.str();
        if (group_by_ & by::qos) labels.qos = qos_[rows.get<u32>(4)];
        if (group_by_ & by::user) labels.user = rows.is_null(6) ? users_.of_uid(rows.get<u32>(5)) : rows.view(6);
        labels.account = rows.view(7);
        labels.partition = rows.view(8);
    }

    Connection& db_;
    const Scope& scope_;
    const u32 group_by_;
    std::map<u32, std::string> qos_ = usage::qos_names(db_);
    UserNames users_;
};

void read_holdings(const Rows& rows, std::size_t column, const GpuTres& gpus, MeasuredRun& run) {
    std::vector<protocol::TresCount> held = protocol::parse_tres(rows.view(column));
    std::erase_if(held, [](const protocol::TresCount& tres) { return tres.count >= no_val64; });
    for (const auto& [id, count] : held) {
        if (id == protocol::tres_id::cpu) run.cpus = count;
        if (id == protocol::tres_id::mem) run.memory_mb = count;
    }
    run.gpus = gpus.total(held);
    const u64 seconds = Span{run.start, run.end}.seconds(), minutes = rows.get<u64>(column + 2);
    run.elapsed = seconds - std::min(seconds, rows.get<u64>(column + 1));
    run.time_limit = minutes < no_val ? 60 * minutes : 0;
}

void read_step_measures(Connection& db, const ClusterName& cluster, const GpuTres& gpus, MeasuredPages::Page& page) {
    std::vector<u64> all, on_gpus;
    for (const auto& [index, run] : page) {
        all.push_back(index);
        if (run.gpus > 0) on_gpus.push_back(index);
    }
    for_each_page(all, [&](std::span<const u64> some) {
        for (Rows rows = db.stream(Sql("select job_db_inx, tres_usage_in_tot, user_sec, sys_sec, user_usec, sys_usec"
                                       " from ? where job_db_inx in (?) and time_end > 0",
                                       cluster.table("step"), in_list(some)));
             rows.next();) {
            MeasuredRun& run = page.at(rows.get<u64>(0));
            const auto measured = [&](u32 id) { return protocol::find_tres(rows.view(1), id).value_or(no_val64); };
            const u64 user = rows.get<u64>(2), system = rows.get<u64>(3);
            const u64 micros = (user + system) * 1'000'000 + rows.get<u64>(4) + rows.get<u64>(5);
            if (user < no_val && system < no_val && (micros > 0 || measured(protocol::tres_id::cpu) < no_val64))
                run.cpu_microseconds = run.cpu_microseconds.value_or(0) + micros;
            // A step that ends before the first sample reports 0 bytes.
            if (const u64 bytes = measured(protocol::tres_id::mem); bytes > 0 && bytes < no_val64)
                run.peak_memory_bytes = std::max(run.peak_memory_bytes.value_or(0), bytes);
        }
    });
    for (const auto& [index, work] : read_gpu_work(db, cluster, gpus, on_gpus))
        page.at(index).gpu_percent_seconds = work;
}

}  // namespace

void for_each_started_run(Connection& db, const Scope& scope, Span span, u32 group_by,
                          const MeasuredRunVisitor& visit) {
    // A job that was cancelled while it waited may have its end for a start, but it was given nothing.
    MeasuredPages(db, scope, group_by)
        .read(
            Sql("(time_end >= ? or time_end = 0) and time_eligible > 0 and time_start between ? and ?"
                " and tres_alloc != ''",
                span.start, std::max<Time>(span.start, 1), span.end - 1),
            "null", [](const Rows&, std::size_t, MeasuredRun&) {},
            [&](const MeasuredPages::Page& page) {
                for (const auto& [index, run] : page) visit(run);
            });
}

void for_each_ended_run(Connection& db, const Scope& scope, Span span, u32 group_by, const MeasuredRunVisitor& visit) {
    const GpuTres gpus(usage::tres_names(db));
    MeasuredPages(db, scope, group_by)
        .read(
            Sql("time_end between ? and ? and time_start > 0 and tres_alloc != ''", std::max<Time>(span.start, 1),
                span.end - 1),
            "tres_alloc, time_suspended, timelimit",
            [&](const Rows& rows, std::size_t column, MeasuredRun& run) { read_holdings(rows, column, gpus, run); },
            [&](MeasuredPages::Page& page) {
                read_step_measures(db, scope.cluster, gpus, page);
                for (const auto& [index, run] : page) visit(run);
            });
}

}  // namespace tally::storage::reports
