#pragma once

#include <array>

#include "protocol/associations.hpp"
#include "storage/admin/names.hpp"
#include "storage/db/sql.hpp"

namespace tally::storage::admin {

/// Ties a limit to its column. Lists of these are in the order in which the audit table tells of them.
template <class Record, class Field>
struct Limit {
    Literal column;
    Field Record::* field;
};

/// No limit is `infinite` in the record and NULL in the table.
template <class Record>
using CountLimit = Limit<Record, u32>;

/// No limit is null in the record and empty in the table.
template <class Record>
using TresLimit = Limit<Record, Text>;

// Group limits bind an association together with all below it, so they are not handed down.

inline constexpr auto group_counts = std::to_array<CountLimit<Association>>({
    {"grp_jobs", &Association::grp_jobs},
    {"grp_jobs_accrue", &Association::grp_jobs_accrue},
    {"grp_submit_jobs", &Association::grp_submit_jobs},
    {"grp_wall", &Association::grp_wall},
});

inline constexpr auto group_tres = std::to_array<TresLimit<Association>>({
    {"grp_tres", &Association::grp_tres},
    {"grp_tres_mins", &Association::grp_tres_mins},
    {"grp_tres_run_mins", &Association::grp_tres_run_mins},
});

// An association without one of these takes it from the nearest account above that has it.

inline constexpr auto inherited_counts = std::to_array<CountLimit<Association>>({
    {"max_jobs", &Association::max_jobs},
    {"max_jobs_accrue", &Association::max_jobs_accrue},
    {"min_prio_thresh", &Association::min_prio_threshold},
    {"max_submit_jobs", &Association::max_submit_jobs},
    {"max_wall_pj", &Association::max_wall_per_job},
    {"priority", &Association::priority},
    {"def_qos_id", &Association::default_qos},
});

inline constexpr auto inherited_tres = std::to_array<TresLimit<Association>>({
    {"max_tres_pj", &Association::max_tres_per_job},
    {"max_tres_pn", &Association::max_tres_per_node},
    {"max_tres_mins_pj", &Association::max_tres_mins_per_job},
    {"max_tres_run_mins", &Association::max_tres_run_mins},
});

/// Calls `visit` with each limit of each list.
void for_each_limit(auto visit, const auto&... lists) {
    const auto walk = [&](const auto& list) {
        for (const auto& limit : list) visit(limit);
    };
    (walk(lists), ...);
}

/// Whether a count in a change is one to store. The columns are signed, so Slurm ignores the upper half.
constexpr bool is_given(u32 count) { return count == infinite || count <= 0x7fff'ffff; }

}  // namespace tally::storage::admin
