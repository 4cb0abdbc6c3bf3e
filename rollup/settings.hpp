#pragma once

#include <string>

#include "base/calendar.hpp"

namespace tally::rollup {

/// Whether six billing rules give Slurm's figures or the corrected ones. See docs/rollup.md.
enum class UsageRules { slurm, exact };

/// How long one kind of record is kept.
struct Retention {
    enum class Unit { never, hours, days, months };

    Unit unit = Unit::never;
    u16 count = 0;
    bool archive = false;  ///< Write the records to a file before deleting them.

    bool purges() const { return unit != Unit::never; }
    bool operator==(const Retention&) const = default;

    /// Slurm packs all three into one number.
    u32 to_wire() const;
    static Retention from_wire(u32 packed);
};

Period period_of(Retention retention);

/// Records that ended before this time are due to be purged.
Time purge_cutoff(Retention retention, Time now);

struct PurgePolicy {
    Retention events, jobs, reservations, steps, suspends, transactions, usage, scripts, environments;
    std::string archive_dir = "/tmp";
    std::string archive_script;
    u32 rows_per_file = 50'000;
};

struct Settings {
    UsageRules rules = UsageRules::slurm;
    bool track_wckey = false;
    bool disabled = false;
    PurgePolicy purge;
};

}  // namespace tally::rollup
