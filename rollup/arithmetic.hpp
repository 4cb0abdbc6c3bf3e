#pragma once

#include "base/calendar.hpp"
#include "rollup/settings.hpp"
#include "storage/usage/records.hpp"
#include "storage/usage/table.hpp"

/// Usage from records, as pure functions. docs/rollup.md states the rules. Sums stop at 2^64 - 1 and never wrap.
namespace tally::rollup {

namespace usage = storage::usage;

using usage::Subject;
using usage::UsageRows;
using Usage = usage::BySubject<UsageRows>;

/// The rows of all four hour tables.
Usage hourly_usage(const usage::Records& records, const Periods& hours, UsageRules rules);

/// A reservation's `unused_wall` after `hours`, from the value that it had before them.
double unused_wall(const usage::Reservation& reservation, const std::vector<usage::Job>& jobs, const Periods& hours,
                   UsageRules rules);

/// Hours summed into days, or days into months. Rows outside `periods` are left out.
UsageRows sum_into(const Periods& periods, const UsageRows& rows);

/// The rows of both, in order.
UsageRows merged(const UsageRows& some, const UsageRows& others);

/// The writes and deletions that turn one set of rows into another. It points into both.
struct Changes {
    std::vector<const usage::Row*> written;
    std::vector<const usage::Row*> replaced;  ///< For each written row, the stored one or null.
    std::vector<const usage::Row*> removed;
};

Changes changes_between(const UsageRows& stored, const UsageRows& wanted);

/// Whether the job is charged at all.
bool is_counted(const usage::Job& job, UsageRules rules);

/// The TRES-seconds of a part of its run. Energy is a total, not a rate. A suspended job gives up its CPUs and keeps
/// the rest.
u64 use(const usage::Job& job, protocol::TresCount tres, Span part);

}  // namespace tally::rollup
