#include "storage/reports/gpus.hpp"

#include <algorithm>
#include <set>

#include "protocol/hostlist.hpp"
#include "storage/db/pages.hpp"
#include "storage/history/conditions.hpp"
#include "storage/schema/shape.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::storage::reports {
namespace {

using protocol::TresCount;

constexpr u32 jobs_examined_max = 100'000;

/// Takes the text up to the first of the separators, and that separator.
std::string_view take_word(std::string_view& text, std::string_view separators) {
    const std::string_view word = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
}

/// `request` is `[TYPE:]COUNT` or `TYPE`.
std::string type_in(std::string_view request) {
    const std::string_view first = take_word(request, ":=(");
    return std::string(first.find_first_not_of("0123456789") == first.npos ? "" : first);
}

}  // namespace

GpuTres::GpuTres(const std::map<u32, std::string>& tres_names) {
    constexpr std::string_view typed = "gres/gpu:";
    for (const auto& [id, name] : tres_names) {
        if (name == "gres/gpu") total_id_ = id;
        if (name == "gres/gpuutil") util_id_ = id;
        if (name.starts_with(typed)) types_[id] = name.substr(typed.size());
    }
}

u64 GpuTres::total(const std::vector<TresCount>& counts) const {
    const auto found = std::ranges::find(counts, total_id_, &TresCount::id);
    return found == counts.end() ? of_types(counts) : found->count;
}

u64 GpuTres::of_types(const std::vector<TresCount>& counts) const {
    u64 sum = 0;
    for (const auto& [id, count] : counts) sum += types_.contains(id) ? count : 0;
    return sum;
}

std::vector<std::string> GpuTres::types_in(const std::vector<TresCount>& counts) const {
    std::vector<std::string> names;
    for (const auto& [id, count] : counts) {
        if (count > 0 && types_.contains(id)) names.push_back(types_.at(id));
    }
    return names;
}

Sql GpuTres::named_in(Literal column) const {
    Sql any = total_id_ ? Sql("? > 0", tres_count(column, total_id_)) : Sql("false");
    for (const auto& type : types_) any.append(" or ? > 0", tres_count(column, type.first));
    return any;
}

std::vector<std::string> find_gpu_nodes(Connection& db, const ClusterName& cluster, const GpuTres& gpus, Time since) {
    const Sql recent("(time_end >= ? or time_end = 0)", since);
    std::set<std::string> nodes;
    for (Rows rows = db.stream(Sql("select nodelist from ? where ? and time_start > 0 and (?) union all"
                                   " select node_name from ? where ? and node_name != '' and (?)",
                                   cluster.table("job"), recent, gpus.named_in("tres_alloc"), cluster.table("event"),
                                   recent, gpus.named_in("tres")));
         rows.next();) {
        for (std::string& node : protocol::expand_hostlist(rows.view(0))) nodes.insert(std::move(node));
    }
    return {nodes.begin(), nodes.end()};
}

std::map<u64, double> read_gpu_work(Connection& db, const ClusterName& cluster, const GpuTres& gpus,
                                    const std::vector<u64>& jobs) {
    std::map<u64, double> work;
    if (!gpus.util_id()) return work;
    for_each_page(jobs, [&](std::span<const u64> page) {
        for (Rows rows = db.stream(Sql("select job_db_inx, tres_usage_in_tot, time_start + time_suspended, time_end"
                                       " from ? where job_db_inx in (?) and time_end > 0",
                                       cluster.table("step"), in_list(page)));
             rows.next();) {
            const u64 percent = protocol::find_tres(rows.view(1), gpus.util_id()).value_or(no_val64);
            const Time seconds = std::max<Time>(rows.get<Time>(3) - rows.get<Time>(2), 1);
            if (percent < no_val64)
                work[rows.get<u64>(0)] += static_cast<double>(percent) * static_cast<double>(seconds);
        }
    });
    return work;
}

std::vector<std::string> gpu_types_asked(std::string_view text) {
    std::vector<std::string> types;
    for (std::string_view previous; !text.empty();) {
        std::string_view word = take_word(text, " =");
        const bool counts_gpus = previous == "-G" || previous == "--gpus" || previous.starts_with("--gpus-per-");
        const bool lists_gres = previous == "--gres";
        previous = word;
        while ((counts_gpus || lists_gres) && !word.empty()) {
            std::string_view item = take_word(word, ",");
            if (item.starts_with("gres/")) item.remove_prefix(5);
            if (counts_gpus || take_word(item, ":") == "gpu") types.push_back(type_in(item));
        }
    }
    return types;
}

UntrackedGpus find_untracked_gpus(Connection& db, const ClusterName& cluster, Time since) {
    const GpuTres gpus(usage::tres_names(db));
    UntrackedGpus found;
    const Literal command = absent_columns(db, cluster, "job").or_null("left(submit_line, 2000)");
    for (Rows rows =
             db.stream(Sql("select tres_alloc, ?, gres_used from ? force index (rollup2)"
                           " where (time_end >= ? or time_end = 0) and time_start > 0 order by time_end desc limit ?",
                           command, cluster.table("job"), since, jobs_examined_max));
         rows.next();) {
        const std::vector<TresCount> held = protocol::parse_tres(rows.view(0));
        if (gpus.total(held) > 0 && gpus.total(held) == gpus.of_types(held)) continue;
        const auto asked = gpu_types_asked(rows.get<std::string>(1) + " --gres=" + rows.get<std::string>(2));
        bool explained = false;
        for (const std::string& type : std::set(asked.begin(), asked.end())) {
            const auto is_it = [&](const auto& tracked) { return tracked.second == type; };
            if (type.empty() ? gpus.tracks_any() : std::ranges::any_of(gpus.types(), is_it)) continue;
            ++found.jobs_by_type[type];
            explained = true;
        }
        if (!explained && !gpus.types().empty() && gpus.total(held) > 0) ++found.jobs_of_no_type;
    }
    return found;
}

}  // namespace tally::storage::reports
