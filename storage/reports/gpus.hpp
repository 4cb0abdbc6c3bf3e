#pragma once

#include <map>

#include "protocol/tres_text.hpp"
#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// What job, step and event rows say about GPUs, for the reports and for `tallyctl doctor`.
namespace tally::storage::reports {

/// Which TRES count GPUs. `gres/gpu` is their total, and each `gres/gpu:TYPE` a part of it; a site may track either.
class GpuTres {
public:
    explicit GpuTres(const std::map<u32, std::string>& tres_names);

    u64 total(const std::vector<protocol::TresCount>& counts) const;
    u64 of_types(const std::vector<protocol::TresCount>& counts) const;
    std::vector<std::string> types_in(const std::vector<protocol::TresCount>& counts) const;

    bool tracks_any() const { return total_id_ || !types_.empty(); }
    const std::map<u32, std::string>& types() const { return types_; }

    /// That of `gres/gpuutil`, or 0.
    u32 util_id() const { return util_id_; }

    /// Holds for the rows whose column names a GPU.
    Sql named_in(Literal column) const;

private:
    u32 total_id_ = 0;
    u32 util_id_ = 0;
    std::map<u32, std::string> types_;
};

/// The database does not say what a node has. This returns, sorted, the nodes that have given a job a GPU, or gone down
/// with one, since that time.
std::vector<std::string> find_gpu_nodes(Connection& db, const ClusterName& cluster, const GpuTres& gpus, Time since);

/// For each of the jobs whose steps recorded `gres/gpuutil`: the sum of their percentages x their seconds.
std::map<u64, double> read_gpu_work(Connection& db, const ClusterName& cluster, const GpuTres& gpus,
                                    const std::vector<u64>& jobs);

struct UntrackedGpus {
    std::map<std::string, u64> jobs_by_type;  ///< By what they asked for, such as "a100"; "" for GPUs of any type.
    u64 jobs_of_no_type = 0;                  ///< They held more GPUs than the types that are tracked add up to.
};

/// Looks at the latest jobs that ran since then.
UntrackedGpus find_untracked_gpus(Connection& db, const ClusterName& cluster, Time since);

/// The types in a command line, such as "a100" in `sbatch --gres=gpu:a100:2`; "" for GPUs of any type.
std::vector<std::string> gpu_types_asked(std::string_view text);

}  // namespace tally::storage::reports
