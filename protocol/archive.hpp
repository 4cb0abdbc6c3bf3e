#pragma once

#include "protocol/jobs.hpp"

namespace tally::protocol {

/// How long each kind of record is kept: a 16-bit count with flags for its unit above it, or no_val for ever.
namespace purge_period {
inline constexpr u32 count = 0xffff;
inline constexpr u32 hours = 1 << 16;
inline constexpr u32 days = 1 << 17;
inline constexpr u32 months = 1 << 18;
inline constexpr u32 archive = 1 << 19;
}  // namespace purge_period

struct PurgePeriods {
    u32 events = no_val;
    u32 jobs = no_val;
    u32 reservations = no_val;
    u32 steps = no_val;
    u32 suspends = no_val;
    u32 audit = no_val;
    u32 usage = no_val;
    u32 job_scripts = no_val;
    u32 job_envs = no_val;
};

struct ArchiveDump {
    Text directory;
    Text script;
    JobQuery jobs;
    PurgePeriods purge;
};

struct ArchiveLoad {
    Text file;
    Text sql;
};

}  // namespace tally::protocol
