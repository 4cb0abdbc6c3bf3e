#include "daemon/handlers/config_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "protocol/messages.hpp"
#include "protocol/releases.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;
using rollup::Retention;

constexpr u16 level_unset = 10;

const Time program_start = calendar::now();

Text if_set(const std::string& value) { return value.empty() ? std::nullopt : Text(value); }

std::string shown(const std::string& value) { return value.empty() ? "(null)" : value; }
std::string shown(bool value) { return value ? "yes" : "no"; }

std::string shown(std::optional<log::Level> level) {
    return std::string(level ? log::level_names.at(static_cast<std::size_t>(*level)) : "(null)");
}

std::string shown(const Retention& retention) {
    if (!retention.purges()) return "NONE";
    const char* unit = retention.unit == Retention::Unit::hours  ? "hours"
                       : retention.unit == Retention::Unit::days ? "days"
                                                                 : "months";
    return fmt::format("{} {}{}", retention.count, unit, retention.archive ? "*" : "");
}

std::string shown_duration(u32 seconds) {
    if (seconds == infinite) return "UNLIMITED";
    const std::string clock = fmt::format("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    return seconds < 86400 ? clock : fmt::format("{}-{}", seconds / 86400, clock);
}

std::string shown_private_data(const common::Config& config) {
    constexpr std::array<std::pair<common::Private, const char*>, 8> kinds{{
        {common::Private::accounts, "accounts"},
        {common::Private::events, "events"},
        {common::Private::jobs, "jobs"},
        {common::Private::nodes, "nodes"},
        {common::Private::partitions, "partitions"},
        {common::Private::reservations, "reservations"},
        {common::Private::usage, "usage"},
        {common::Private::users, "users"},
    }};
    std::vector<std::string> hidden;
    for (const auto& [kind, word] : kinds) {
        if (config.hides(kind)) hidden.emplace_back(word);
    }
    return hidden.empty() ? "none" : join(hidden, ",");
}

/// Makes the list that a slurmdbd before 24.11 gives, since scripts may read it.
void word_for_older_client(std::vector<ConfigPair>& pairs, Version client) {
    constexpr std::array<std::pair<std::string_view, Version>, 12> first_shown{{
        {"AllowNoDefAcct", v22_05},
        {"DisableCoordDBD", v24_05},
        {"HashPlugin", v24_05},
        {"TLSParameters", v24_05},
        {"TLSType", v24_05},
        {"ArchiveJobEnv", v24_11},
        {"ArchiveJobScript", v24_11},
        {"DisableArchiveCommands", v24_11},
        {"DisableRollups", v24_11},
        {"MaxPurgeLimit", v24_11},
        {"PurgeJobEnvAfter", v24_11},
        {"PurgeJobScriptAfter", v24_11},
    }};
    for (const auto& key : first_shown) {
        if (client < key.second) std::erase_if(pairs, [&](const ConfigPair& pair) { return pair.name == key.first; });
    }
    const auto delay = std::ranges::find(pairs, "CommitDelay", &ConfigPair::name);
    delay->value = shown(delay->value != "0");
    pairs.insert(delay, {"BOOT_TIME", calendar::format_time(program_start)});
    if (client >= v24_05) return;
    for (ConfigPair& pair : pairs) {
        if (client < v22_05 && pair.name == "DebugLevelSyslog" && pair.value == "(null)") pair.value = "unknown";
        if (pair.value == "yes") pair.value = "Yes";
        if (pair.value == "no") pair.value = "No";
    }
}

}  // namespace

u16 session_flags(const common::Config& config) {
    return (config.preserve_case_user ? session_flag::preserve_user_case : 0) |
           (config.preserve_case_resource ? session_flag::preserve_resource_case : 0);
}

ConfigReport config_report(const common::Config& config) {
    const rollup::PurgePolicy& purge = config.rollup.purge;
    return {
        .archive_dir = purge.archive_dir,
        .archive_script = if_set(purge.archive_script),
        .commit_delay = config.commit_delay,
        .address = config.dbd_addr,
        .backup_host = if_set(config.dbd_backup_host),
        .host = config.dbd_host,
        .port = config.dbd_port,
        .debug_level = static_cast<u16>(config.debug_level),
        .default_qos = if_set(config.default_qos),
        .flags = (config.allow_no_default_account ? config_flag::allow_no_default_account : 0) |
                 (config.all_resources_absolute ? config_flag::all_resources_absolute : 0) |
                 (config.disable_coordinators ? config_flag::disable_coordinators : 0) |
                 (config.disable_archive_commands ? config_flag::disable_archive_commands : 0) |
                 (config.rollup.disabled ? config_flag::disable_rollups : 0),
        .log_file = if_set(config.log_file),
        .max_purge_limit = purge.rows_per_file,
        .max_query_time_range = config.max_query_seconds,
        .parameters = if_set(config.parameters),
        .session_flags = session_flags(config),
        .pid_file = config.pid_file,
        .purge = {purge.events.to_wire(), purge.jobs.to_wire(), purge.reservations.to_wire(), purge.steps.to_wire(),
                  purge.suspends.to_wire(), purge.transactions.to_wire(), purge.usage.to_wire(),
                  purge.scripts.to_wire(), purge.environments.to_wire()},
        .serializer_parameters = if_set(config.serializer_parameters),
        .serializer_plugins = if_set(config.serializer_plugins),
        .syslog_level = config.syslog_level ? static_cast<u16>(*config.syslog_level) : level_unset,
        .track_wckey = config.rollup.track_wckey,
        .track_controller_down = config.track_slurmctld_down,
    };
}

std::vector<ConfigPair> config_pairs(const common::Config& config, Version client, bool with_storage) {
    const rollup::PurgePolicy& purge = config.rollup.purge;
    std::vector<ConfigPair> pairs{
        {"AllowNoDefAcct", shown(config.allow_no_default_account)},
        {"ArchiveDir", purge.archive_dir},
        {"ArchiveEvents", shown(purge.events.archive)},
        {"ArchiveJobs", shown(purge.jobs.archive)},
        {"ArchiveJobScript", shown(purge.scripts.archive)},
        {"ArchiveJobEnv", shown(purge.environments.archive)},
        {"ArchiveResvs", shown(purge.reservations.archive)},
        {"ArchiveScript", shown(purge.archive_script)},
        {"ArchiveSteps", shown(purge.steps.archive)},
        {"ArchiveSuspend", shown(purge.suspends.archive)},
        {"ArchiveTXN", shown(purge.transactions.archive)},
        {"ArchiveUsage", shown(purge.usage.archive)},
        {"AuthAltTypes", shown(config.auth_alt_types)},
        {"AuthAltParameters", shown(config.auth_alt_parameters)},
        {"AuthInfo", shown(config.auth_info)},
        {"AuthType", config.auth_type},
        {"CommitDelay", std::to_string(config.commit_delay)},
        {"CommunicationParameters", shown(config.communication_parameters)},
        {"DbdAddr", config.dbd_addr},
        {"DbdBackupHost", shown(config.dbd_backup_host)},
        {"DbdHost", config.dbd_host},
        {"DbdPort", std::to_string(config.dbd_port)},
        {"DebugFlags", shown(config.debug_flags)},
        {"DebugLevel", shown(config.debug_level)},
        {"DebugLevelSyslog", shown(config.syslog_level)},
        {"DefaultQOS", shown(config.default_qos)},
        {"DisableCoordDBD", shown(config.disable_coordinators)},
        {"DisableArchiveCommands", shown(config.disable_archive_commands)},
        {"DisableRollups", shown(config.rollup.disabled)},
        {"HashPlugin", config.hash_plugin},
        {"LogFile", shown(config.log_file)},
        {"MaxPurgeLimit", std::to_string(purge.rows_per_file)},
        {"MaxQueryTimeRange", shown_duration(config.max_query_seconds)},
        {"MessageTimeout", fmt::format("{} secs", config.message_timeout_seconds)},
        {"Parameters", shown(config.parameters)},
        {"PidFile", config.pid_file},
        {"PluginDir", shown(config.plugin_dir)},
        {"PrivateData", shown_private_data(config)},
        {"PurgeEventAfter", shown(purge.events)},
        {"PurgeJobAfter", shown(purge.jobs)},
        {"PurgeResvAfter", shown(purge.reservations)},
        {"PurgeStepAfter", shown(purge.steps)},
        {"PurgeSuspendAfter", shown(purge.suspends)},
        {"PurgeTXNAfter", shown(purge.transactions)},
        {"PurgeUsageAfter", shown(purge.usage)},
        {"PurgeJobScriptAfter", shown(purge.scripts)},
        {"PurgeJobEnvAfter", shown(purge.environments)},
        {"SLURMDBD_CONF", config.path.string()},
        // Scripts read the first word for a version of Slurm.
        {"SLURMDBD_VERSION", fmt::format("{}.0 (tallydbd " TALLY_VERSION ")", release_of(newest_version).name)},
        {"SlurmUser", fmt::format("{}({})", config.slurm_user, config.slurm_uid)},
        {"StorageBackupHost", shown(config.storage_backup_host)},
        {"StorageHost", config.storage_host},
        {"StorageLoc", config.storage_loc},
        {"StorageParameters", shown(config.storage_parameters)},
        {"StoragePort", std::to_string(config.storage_port)},
        {"StorageType", config.storage_type},
        {"StorageUser", shown(config.storage_user)},
        {"TCPTimeout", fmt::format("{} secs", config.tcp_timeout_seconds)},
        {"TLSParameters", shown(config.tls_parameters)},
        {"TLSType", config.tls_type},
        {"TrackWCKey", shown(config.rollup.track_wckey)},
        {"TrackSlurmctldDown", shown(config.track_slurmctld_down)},
    };
    if (!with_storage)
        std::erase_if(pairs, [](const ConfigPair& pair) {
            return pair.name->starts_with("Storage") && pair.name != "StorageType";
        });
    if (client < v24_11) word_for_older_client(pairs, client);
    return pairs;
}

}  // namespace tally::daemon
