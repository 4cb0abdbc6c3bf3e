#include "common/config/config.hpp"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "common/config/keys.hpp"
#include "common/config/syntax.hpp"
#include "common/config/values.hpp"

namespace tally::common {
namespace {

namespace fs = std::filesystem;
using config::Assignment;
using config::File;
using config::Key;

[[noreturn]] void refuse(const Config& config, std::string_view key, std::string_view cause) {
    const auto origin = config.origins.find(key);
    throw ConfigError(
        fmt::format("{}: {}: {}", origin == config.origins.end() ? "the default" : origin->second, key, cause));
}

std::string password_hint(const Assignment& password) {
    if (password.cut_by_comment) {
        return password.origin + ": a # starts a comment, and cut StoragePass short; \\# would not";
    }
    if (password.lost_a_backslash) {
        return password.origin + ": a backslash was dropped from StoragePass; write \\\\ for a literal one";
    }
    return {};
}

class Loader {
public:
    explicit Loader(Config& config) : config_(config), keys_(config::keys(config)) {}

    void read(const fs::path& path, File file) {
        const auto secrecy = file == File::slurmdbd ? config::Secrecy::secret : config::Secrecy::open;
        std::map<const Key*, Assignment> latest;  // In the order of the keys, so the later spelling of a setting wins.
        for (const Assignment& assignment : config::read_assignments(path, secrecy)) {
            const Key& key = find(assignment);
            if (key.file != file) {
                throw ConfigError(fmt::format("{}: {} belongs in {}.conf", assignment.origin, key.name,
                                              key.file == File::slurmdbd ? "slurmdbd" : "tallydbd"));
            }
            if (!latest.insert_or_assign(&key, assignment).second) {
                config_.notices.push_back(fmt::format("{}: {}: set again; the last wins", assignment.origin, key.name));
            }
        }
        for (const auto& [key, assignment] : latest) apply(*key, assignment);
    }

    void override_with(const std::string& text) {
        const std::size_t equals = text.find('=');
        if (equals == text.npos) throw ConfigError("option -o: expected KEY=VALUE");
        const Assignment assignment{text.substr(0, equals), text.substr(equals + 1), "option -o"};
        apply(find(assignment), assignment);
    }

private:
    const Key& find(const Assignment& assignment) const {
        const auto found =
            std::ranges::find_if(keys_, [&](const Key& key) { return equal_ignoring_case(key.name, assignment.key); });
        if (found != keys_.end()) return *found;
        throw ConfigError(fmt::format("{}: unknown key {}", assignment.origin, assignment.key));
    }

    void apply(const Key& key, const Assignment& assignment) {
        config_.origins[std::string(key.name)] = assignment.origin;
        std::size_t notice = config_.notices.size();
        try {
            key.set(assignment.value);
        } catch (const config::IgnoredValue& error) {
            config_.notices.push_back(fmt::format("{}; it is ignored", error.what()));
        } catch (const config::BadValue& error) {
            refuse(config_, key.name, error.what());
        }
        for (; notice < config_.notices.size(); ++notice) {
            config_.notices[notice].insert(0, fmt::format("{}: {}: ", assignment.origin, key.name));
        }
        if (key.name == "StoragePass") config_.storage_pass_hint = password_hint(assignment);
    }

    Config& config_;
    std::vector<Key> keys_;
};

void look_up_slurm_user(Config& config) {
    const std::string& name = config.slurm_user;
    std::vector<char> buffer(65'536);
    passwd entry{};
    passwd* found = nullptr;
    ::getpwnam_r(name.c_str(), &entry, buffer.data(), buffer.size(), &found);
    const auto uid = parse_integer<uid_t>(name);
    if (!found && uid) ::getpwuid_r(*uid, &entry, buffer.data(), buffer.size(), &found);
    if (!found) refuse(config, "SlurmUser", fmt::format("there is no user \"{}\"", name));
    config.slurm_uid = entry.pw_uid;
    config.slurm_gid = entry.pw_gid;
}

/// Whoever can write the file can name a script for the daemon to run.
void check_owner(const Config& config, const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !config.origins.contains("SlurmUser")) return;
    if (status.st_uid == 0 || status.st_uid == config.slurm_uid || status.st_uid == ::geteuid()) return;
    throw ConfigError(fmt::format("{} is owned by user {}; it must belong to SlurmUser ({}) or root", path.string(),
                                  status.st_uid, config.slurm_user));
}

}  // namespace

fs::path default_config_path() {
    const char* slurm_conf = std::getenv("SLURM_CONF");
    return fs::absolute(slurm_conf && *slurm_conf ? slurm_conf : "/etc/slurm/").parent_path() / "slurmdbd.conf";
}

Config load_config(const fs::path& path, const std::vector<std::string>& overrides) {
    Config config;
    config.path = path;
    Loader loader(config);
    loader.read(path, File::slurmdbd);
    const fs::path own = path.parent_path() / "tallydbd.conf";
    std::error_code ignored;
    if (fs::exists(fs::symlink_status(own, ignored))) loader.read(own, File::tallydbd);
    for (const std::string& text : overrides) loader.override_with(text);

    if (config.storage_type.empty()) {
        throw ConfigError(path.string() + ": StorageType=accounting_storage/mysql is missing");
    }

    if (list_option(config.auth_type + ',' + config.auth_alt_types, "auth/none")) {
        config.notices.emplace_back(
            "AUTH/NONE IS IN USE: ANYONE WHO CAN REACH DbdPort CAN ACT AS ROOT, AND READ OR CHANGE ALL ACCOUNTING");
    }
    if (config.dbd_addr.empty()) config.dbd_addr = config.dbd_host;
    look_up_slurm_user(config);
    check_owner(config, path);
    check_owner(config, own);
    return config;
}

std::vector<std::string> archive_path_problems(const Config& config) {
    std::vector<std::string> problems;
    const auto check = [&](std::string_view key, const std::string& path, fs::file_type type, int right) {
        std::error_code ignored;
        if (::access(path.c_str(), right) != 0) {
            problems.push_back(fmt::format("{} {}: {}", key, path, std::strerror(errno)));
        } else if (fs::status(path, ignored).type() != type) {
            problems.push_back(
                fmt::format("{} {} is not a {}", key, path, type == fs::file_type::directory ? "directory" : "file"));
        }
    };
    const rollup::PurgePolicy& purge = config.rollup.purge;
    check("ArchiveDir", purge.archive_dir, fs::file_type::directory, W_OK);
    if (!purge.archive_script.empty()) check("ArchiveScript", purge.archive_script, fs::file_type::regular, X_OK);
    return problems;
}

log::Options log_options(const Config& config, bool foreground, int verbosity) {
    using log::Level;
    const int raised = std::min(static_cast<int>(Level::info) + verbosity, static_cast<int>(Level::debug5));
    const Level level = verbosity > 0 ? static_cast<Level>(raised) : config.debug_level;
    const Level detached_syslog = config.log_file.empty() ? std::max(level, Level::fatal) : Level::fatal;
    return {
        .stderr_level = foreground ? level : Level::quiet,
        .file_level = level,
        .syslog_level = config.syslog_level.value_or(foreground ? Level::quiet : detached_syslog),
        .file = config.log_file,
        .time_format = config.log_time_format,
    };
}

std::string munge_socket_in(std::string_view auth_info) {
    const bool bare_path = auth_info.find('=') == auth_info.npos && auth_info.find('/') != auth_info.npos;
    return bare_path ? std::string(auth_info) : list_option(auth_info, "socket").value_or("");
}

std::optional<std::string> list_option(std::string_view list, std::string_view name) {
    for (const std::string_view item : split(list, ',')) {
        const std::string_view key = item.substr(0, item.find('='));
        if (equal_ignoring_case(key, name)) return std::string(item.substr(std::min(key.size() + 1, item.size())));
    }
    return {};
}

}  // namespace tally::common
