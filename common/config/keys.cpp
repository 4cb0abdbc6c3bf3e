#include "common/config/keys.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.hpp"
#include "common/config/values.hpp"

namespace tally::common::config {
namespace {

using Setter = std::function<void(std::string_view)>;
using rollup::Retention;

Setter into(std::string& text) {
    return [&text](std::string_view value) { text = value; };
}

Setter into(bool& flag) {
    return [&flag](std::string_view value) { flag = parse_boolean(value); };
}

template <std::unsigned_integral Number>
Setter into(Number& number) {
    return [&number](std::string_view value) {
        number = static_cast<Number>(parse_number(value, std::numeric_limits<Number>::max()));
    };
}

Setter into(Retention& kept) {
    return [&kept](std::string_view value) {
        const Retention parsed = parse_retention(value);
        kept = {parsed.unit, parsed.count, kept.archive};
    };
}

/// The words are in the order of the enumerators.
template <class Enum>
Setter choice(Enum& chosen, std::vector<std::string_view> words) {
    return [&chosen, words](std::string_view value) { chosen = static_cast<Enum>(parse_choice(value, words)); };
}

Setter size(u64& bytes) {
    return [&bytes](std::string_view value) { bytes = parse_size(value); };
}

/// 0 stands for the default.
Setter port(u16& number) {
    return [&number, usual = number](std::string_view value) {
        const auto given = static_cast<u16>(parse_number(value, infinite16));
        number = given ? given : usual;
    };
}

/// The full name of a plugin. Slurm lets the part before the slash be left out.
std::string_view plugin_named(std::string_view value, const std::vector<std::string_view>& supported) {
    for (const std::string_view name : supported) {
        if (equal_ignoring_case(value, name) || equal_ignoring_case(value, name.substr(name.find('/') + 1)))
            return name;
    }
    throw BadValue(fmt::format("{} is not supported; only {} is", value, fmt::join(supported, " or ")));
}

Setter one_plugin(std::string& plugin, const std::vector<std::string_view>& supported) {
    return [&plugin, supported](std::string_view value) { plugin = plugin_named(value, supported); };
}

Setter plugins(std::string& list, const std::vector<std::string_view>& supported) {
    return [&list, supported](std::string_view value) {
        std::vector<std::string> names;
        for (const std::string& word : list_items(value)) names.emplace_back(plugin_named(word, supported));
        list = join(names, ",");
    };
}

/// The old spelling of a retention: months, where 0 keeps for ever.
Setter old_months(Config& config, Retention& kept, std::string_view newer_key) {
    return [&config, &kept, newer_key](std::string_view value) {
        const u64 given = parse_number(value, infinite);
        if (given > infinite16 && given != infinite)
            throw IgnoredValue(fmt::format("{} is not from 0 to {}", given, infinite16));
        const auto months = static_cast<u16>(given);
        const bool for_ever = months == 0 || months == infinite16;
        kept = {for_ever ? Retention::Unit::never : Retention::Unit::months, months, kept.archive};
        config.notices.push_back(fmt::format("an old spelling of {}", newer_key));
    };
}

template <class Level>
Setter level(Config& config, Level& chosen) {
    return [&config, &chosen](std::string_view value) {
        const std::vector<std::string_view> names(log::level_names.begin(), log::level_names.end());
        const bool numeric = !value.empty() && std::isdigit(static_cast<unsigned char>(value.front()));
        const u64 number = numeric ? parse_number(value, infinite16) : parse_choice(value, names);
        if (number >= names.size()) config.notices.emplace_back("the highest level is 9, debug5; using that");
        chosen = static_cast<log::Level>(std::min<u64>(number, names.size() - 1));
    };
}

void set_time_format(Config& config, std::string_view value) {
    constexpr std::array<std::string_view, 9> names{"iso8601_ms", "iso8601", "rfc5424_ms", "rfc5424", "rfc3339",
                                                    "clock",      "short",   "thread_id",  "omit"};
    const auto found =
        std::ranges::find_if(names, [&](std::string_view name) { return contains_ignoring_case(value, name); });
    if (found == names.end()) {
        config.notices.push_back(fmt::format("\"{}\" is not a known format, and is ignored", value));
    } else {
        config.log_time_format = static_cast<log::TimeFormat>(found - names.begin());
    }
}

void set_private_data(Config& config, std::string_view value) {
    constexpr std::array<std::pair<std::string_view, Private>, 9> stems{{
        {"account", Private::accounts},
        {"event", Private::events},
        {"job", Private::jobs},
        {"node", Private::nodes},
        {"partition", Private::partitions},
        {"reservation", Private::reservations},
        {"usage", Private::usage},
        {"user", Private::users},
        {"all", Private{infinite16}},
    }};
    config.private_data = 0;
    for (const std::string_view word : split(value, ',')) {
        u16 bits = 0;
        for (const auto& [stem, kind] : stems) bits |= contains_ignoring_case(word, stem) ? static_cast<u16>(kind) : 0;
        if (!bits && !word.empty() && !equal_ignoring_case(word, "none")) {
            config.notices.push_back(fmt::format("\"{}\" is not a kind of data, and hides nothing", word));
        }
        config.private_data |= bits;
    }
}

void set_communication(Config& config, std::string_view value) {
    config.communication_parameters = value;
    config.ipv4 = !contains_ignoring_case(value, "DisableIPv4");
    config.ipv6 = contains_ignoring_case(value, "EnableIPv6");
    if (!config.ipv4 && !config.ipv6) throw BadValue("DisableIPv4 needs EnableIPv6");
    const auto number = [&](std::string_view name, int& target) {
        const auto given = list_option(value, name);
        if (!given) return;
        // As in slurmdbd, a unit after the digits is passed over.
        const auto parsed = parse_integer<int>(given->substr(0, given->find_first_not_of("0123456789")));
        if (!parsed) config.notices.push_back(fmt::format("{}={} is not a whole number, and is ignored", name, *given));
        target = parsed.value_or(target);
    };
    number("keepalivetime", config.keepalive_seconds);
    number("keepaliveinterval", config.keepalive_interval_seconds);
    number("keepaliveprobes", config.keepalive_probes);
}

void set_auth_info(Config& config, std::string_view value) {
    config.auth_info = value;
    config.munge_socket = munge_socket_in(value);
    if (const Text lifetime = list_option(value, "ttl"); lifetime && !parse_integer<u32>(*lifetime))
        config.notices.push_back(fmt::format("ttl={} is not a whole number, and is ignored", *lifetime));
}

void set_parameters(Config& config, std::string_view value) {
    config.parameters = value;
    const bool all = contains_ignoring_case(value, "PreserveCaseAll");
    config.preserve_case_user = all || contains_ignoring_case(value, "PreserveCaseUser");
    config.preserve_case_resource = all || contains_ignoring_case(value, "PreserveCaseResource");
}

void set_tls_parameters(Config& config, std::string_view value) {
    constexpr std::string_view usual_policy = "20230317";
    config.tls_parameters = value;
    if (const Text policy = list_option(value, "security_policy_version"); policy && *policy != usual_policy) {
        config.notices.push_back(fmt::format(
            "security_policy_version={} has no effect: we offer TLS 1.2 and 1.3, with OpenSSL's ciphers", *policy));
    }
}

void set_metrics_address(Config& config, std::string_view value) {
    config.metrics_listen.reset();
    if (value.empty() || equal_ignoring_case(value, "off")) return;
    const std::size_t colon = value.rfind(':');
    std::string_view host = value.substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) host = host.substr(1, host.size() - 2);
    if (colon == value.npos || host.empty() || host.find_first_of(bracketed ? "[]/" : "[]/:") != host.npos)
        throw BadValue("expected ADDRESS:PORT, such as 127.0.0.1:9819 or [::1]:9819, or off");
    const auto number = static_cast<u16>(parse_number(value.substr(colon + 1), infinite16));
    if (number == 0) throw BadValue("the port must be from 1 to 65535");
    config.metrics_listen = {std::string(host), number};
}

void set_purge_limit(Config& config, std::string_view value) {
    const auto rows = static_cast<u32>(parse_number(value, infinite));
    if (rows == 0) throw IgnoredValue("it must be at least 1");
    config.rollup.purge.rows_per_file = rows;
}

/// Old files name a folder here, from when accounting could go to a text file. slurmdbd then uses the usual database.
void set_database_name(Config& config, std::string_view value) {
    if (value.find_first_of("./") != value.npos)
        throw IgnoredValue(fmt::format("\"{}\" is not the name of a database", value));
    config.storage_loc = value;
}

void set_charset(Config& config, std::string_view value) {
    const bool is_auto = parse_choice(value, {"auto", "utf8mb4", "latin1"}) == 0;
    config.storage_charset = is_auto ? "" : lower_case(value);
}

void set_debug_flags(Config& config, std::string_view value) {
    config.debug_flags = value;
    config.audit_requests = contains_ignoring_case(value, "AuditRPCs");
}

void set_query_range(Config& config, std::string_view value) { config.max_query_seconds = parse_duration(value); }

}  // namespace

std::vector<Key> keys(Config& config) {
    const auto with = [&config](void (*set)(Config&, std::string_view)) -> Setter {
        return [&config, set](std::string_view value) { set(config, value); };
    };
    rollup::PurgePolicy& purge = config.rollup.purge;
    return {
        {"AllowNoDefAcct", into(config.allow_no_default_account)},
        {"AllResourcesAbsolute", into(config.all_resources_absolute)},
        {"ArchiveDir", into(purge.archive_dir)},
        {"ArchiveEvents", into(purge.events.archive)},
        {"ArchiveJobEnv", into(purge.environments.archive)},
        {"ArchiveJobs", into(purge.jobs.archive)},
        {"ArchiveJobScript", into(purge.scripts.archive)},
        {"ArchiveResvs", into(purge.reservations.archive)},
        {"ArchiveScript", into(purge.archive_script)},
        {"ArchiveSteps", into(purge.steps.archive)},
        {"ArchiveSuspend", into(purge.suspends.archive)},
        {"ArchiveTXN", into(purge.transactions.archive)},
        {"ArchiveUsage", into(purge.usage.archive)},
        {"AuthAltParameters", into(config.auth_alt_parameters)},
        {"AuthAltTypes", plugins(config.auth_alt_types, {"auth/jwt", "auth/munge", "auth/none", "auth/slurm"})},
        {"AuthInfo", with(set_auth_info)},
        {"AuthType", one_plugin(config.auth_type, {"auth/munge", "auth/none", "auth/slurm"})},
        {"CommitDelay", into(config.commit_delay)},
        {"CommunicationParameters", with(set_communication)},
        {"DbdAddr", into(config.dbd_addr)},
        {"DbdBackupHost", into(config.dbd_backup_host)},
        {"DbdHost", into(config.dbd_host)},
        {"DbdPort", port(config.dbd_port)},
        {"DebugFlags", with(set_debug_flags)},
        {"DebugLevel", level(config, config.debug_level)},
        {"DebugLevelSyslog", level(config, config.syslog_level)},
        {"DefaultQOS", into(config.default_qos)},
        {"DisableArchiveCommands", into(config.disable_archive_commands)},
        {"DisableCoordDBD", into(config.disable_coordinators)},
        {"DisableRollups", into(config.rollup.disabled)},
        {"HashPlugin", plugins(config.hash_plugin, {"hash/k12", "hash/sha3"})},
        {"JobPurge", old_months(config, purge.jobs, "PurgeJobAfter")},
        {"LogFile", into(config.log_file)},
        {"LogTimeFormat", with(set_time_format)},
        {"MaxPurgeLimit", with(set_purge_limit)},
        {"MaxQueryTimeRange", with(set_query_range)},
        {"MessageTimeout", into(config.message_timeout_seconds)},
        {"Parameters", with(set_parameters)},
        {"PidFile", into(config.pid_file)},
        {"PluginDir", into(config.plugin_dir)},
        {"PrivateData", with(set_private_data)},
        {"PurgeEventAfter", into(purge.events)},
        {"PurgeEventMonths", old_months(config, purge.events, "PurgeEventAfter")},
        {"PurgeJobAfter", into(purge.jobs)},
        {"PurgeJobEnvAfter", into(purge.environments)},
        {"PurgeJobMonths", old_months(config, purge.jobs, "PurgeJobAfter")},
        {"PurgeJobScriptAfter", into(purge.scripts)},
        {"PurgeResvAfter", into(purge.reservations)},
        {"PurgeStepAfter", into(purge.steps)},
        {"PurgeStepMonths", old_months(config, purge.steps, "PurgeStepAfter")},
        {"PurgeSuspendAfter", into(purge.suspends)},
        {"PurgeSuspendMonths", old_months(config, purge.suspends, "PurgeSuspendAfter")},
        {"PurgeTXNAfter", into(purge.transactions)},
        {"PurgeTXNMonths", old_months(config, purge.transactions, "PurgeTXNAfter")},
        {"PurgeUsageAfter", into(purge.usage)},
        {"PurgeUsageMonths", old_months(config, purge.usage, "PurgeUsageAfter")},
        {"SerializerParameters", into(config.serializer_parameters)},
        {"SerializerPlugins", into(config.serializer_plugins)},
        {"SlurmUser", into(config.slurm_user)},
        {"StepPurge", old_months(config, purge.steps, "PurgeStepAfter")},
        {"StorageBackupHost", into(config.storage_backup_host)},
        {"StorageHost", into(config.storage_host)},
        {"StorageLoc", with(set_database_name)},
        {"StorageParameters", into(config.storage_parameters)},
        {"StoragePass", into(config.storage_pass)},
        {"StoragePassScript", into(config.storage_pass_script)},
        {"StoragePort", port(config.storage_port)},
        {"StorageType", one_plugin(config.storage_type, {"accounting_storage/mysql"})},
        {"StorageUser", into(config.storage_user)},
        {"TCPTimeout", into(config.tcp_timeout_seconds)},
        {"TLSParameters", with(set_tls_parameters)},
        {"TLSType", one_plugin(config.tls_type, {"tls/none", "tls/s2n"})},
        {"TrackSlurmctldDown", into(config.track_slurmctld_down)},
        {"TrackWCKey", into(config.rollup.track_wckey)},

        {"JournalDays", into(config.journal_days), File::tallydbd},
        {"JournalMaxSize", size(config.journal_bytes), File::tallydbd},
        {"MetricsListen", with(set_metrics_address), File::tallydbd},
        {"ReplicaHost", into(config.replica_host), File::tallydbd},
        {"ReplicaMaxLag", into(config.replica_lag_seconds), File::tallydbd},
        {"ReplicaPort", into(config.replica_port), File::tallydbd},
        {"ServeUnreleasedSlurm", into(config.serve_unreleased), File::tallydbd},
        {"StateDir", into(config.state_dir), File::tallydbd},
        {"StorageArrayBinding", into(config.storage_array_binding), File::tallydbd},
        {"StorageCharset", with(set_charset), File::tallydbd},
        {"UsageRules", choice(config.rollup.rules, {"slurm", "exact"}), File::tallydbd},
    };
}

}  // namespace tally::common::config
