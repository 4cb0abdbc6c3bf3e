#include "protocol/archive.hpp"

#include "protocol/layout.hpp"

namespace tally::protocol {

void layout(auto& wire, Is<PurgePeriods> auto& purge) {
    wire("events", purge.events);
    wire("jobs", purge.jobs);
    wire("reservations", purge.reservations);
    wire("steps", purge.steps);
    wire("suspends", purge.suspends);
    wire("audit", purge.audit);
    wire("usage", purge.usage);
    if (wire.since(v26_05)) wire("job_scripts", purge.job_scripts);
    if (wire.since(v26_05)) wire("job_envs", purge.job_envs);
}

void layout(auto& wire, Is<ArchiveDump> auto& request) {
    wire("directory", request.directory);
    wire("script", request.script);
    wire("jobs", request.jobs);
    wire("purge", request.purge);
}

void layout(auto& wire, Is<ArchiveLoad> auto& request) {
    wire("file", request.file);
    wire("sql", request.sql);
}

template struct Codec<PurgePeriods>;
template struct Codec<ArchiveDump>;
template struct Codec<ArchiveLoad>;

}  // namespace tally::protocol
