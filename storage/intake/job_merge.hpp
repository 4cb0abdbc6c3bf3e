#pragma once

#include <string_view>

#include "protocol/controller.hpp"

/// What a job's records make of its row. No I/O.
namespace tally::storage::intake {

/// A column's new value, or none to leave it alone. Texts point into the records.
template <class T>
using New = std::optional<T>;
using NewText = New<std::string_view>;

/// The writes to one row of the job table.
struct JobRow {
    u64 db_index = 0;
    New<u64> sluid, env_index, script_index, req_mem;
    New<u32> job_id, array_job_id, array_task_id, array_max_tasks, array_task_pending, het_job_id, het_job_offset;
    New<u32> assoc_id, qos_id, resv_id, wckey_id, uid, gid, priority, req_cpus, alloc_nodes, time_limit, segment_size;
    New<u32> state, state_reason_prev, flags, restart_count, exit_code, derived_exit_code;
    New<std::optional<u32>> kill_uid;
    New<Time> modified, submit, eligible, start, end;
    New<std::optional<std::string_view>> array_task_str;
    NewText name, account, partition, wckey, mcs_label, nodes, node_inx, exclusive, oversubscribe, qos_req, resv_req;
    NewText tres_alloc, tres_req, work_dir, constraints, container, licenses, std_err, std_in, std_out, submit_line;
    NewText comment, admin_comment, system_comment, extra, failed_node;
};

/// The columns on which the rules for merging, or usage, depend.
struct JobFacts {
    u64 db_index = 0;
    u32 state = 0, restart_count = 0, derived_exit_code = 0;
    u32 assoc_id = 0, qos_id = 0, resv_id = 0, wckey_id = 0, req_cpus = 0, array_task_pending = 0;
    Time eligible = 0, start = 0, end = 0;
    std::string tres_alloc;
};

/// The rows of other tables that a job's start refers to; 0 for none.
struct JobLinks {
    u64 env_index = 0;
    u64 script_index = 0;
    u32 wckey_id = 0;
};

/// Folds one job's records, in order, into a single write.
class JobMerge {
public:
    /// `stored` is null if the job has no row yet.
    JobMerge(u64 db_index, const JobFacts* stored, Time now);

    void apply(const protocol::JobStart& start, const JobLinks& links);
    void apply(const protocol::JobComplete& complete);
    void apply(const protocol::StepComplete& step);

    const JobRow& row() const { return row_; }
    bool needs_insert() const { return exists_ && !stored_; }
    bool needs_update() const { return stored_ != nullptr; }

    /// The earliest time whose usage this write changes; 0 if there is none.
    Time usage_changed_from() const;

private:
    bool is_stale(const protocol::JobStart& start) const;
    void apply_first_start(const protocol::JobStart& start, const JobLinks& links);
    void apply_texts(const protocol::JobStart& start);
    void create_from(const protocol::JobComplete& complete);
    void raise_derived_exit_code(u32 code);

    /// A column as it will be stored.
    template <class T, class Stored>
    T current(const New<T>& written, Stored JobFacts::* stored) const {
        return written ? *written : stored_ ? T(stored_->*stored) : T{};
    }

    const JobFacts* stored_;
    Time now_;
    bool exists_;
    JobRow row_;
};

bool is_first_start(const protocol::JobStart& start);

/// The submit time under which a record's row is stored: a resize begins a new row at its own time.
Time row_submit_time(const protocol::JobStart& start);
Time row_submit_time(const protocol::JobComplete& complete);

}  // namespace tally::storage::intake
