#include "common/client/slurm_conf.hpp"

#include <fmt/core.h>

#include <iomanip>
#include <map>
#include <sstream>
#include <utility>

#include "base/os/descriptor.hpp"
#include "base/text.hpp"
#include "common/config/syntax.hpp"
#include "common/config/values.hpp"

namespace tally::common {
namespace {

namespace fs = std::filesystem;

constexpr int slurm_conf_depth_max = 16;

/// Unlike slurmdbd.conf, this file has many keys on a line, and is none of ours to refuse.
class SlurmConf {
public:
    explicit SlurmConf(const fs::path& path) : folder_(path.parent_path()) { read(path, 0); }

    Text operator[](const std::string& key) const {
        const auto found = values_.find(lower_case(key));
        return found == values_.end() ? Text() : found->second;
    }

    std::optional<u16> number(const std::string& key) const {
        try {
            const Text value = (*this)[key];
            return value ? std::optional(static_cast<u16>(config::parse_number(*value, 0xffff))) : std::nullopt;
        } catch (const config::BadValue& error) {
            throw std::runtime_error(fmt::format("{} in slurm.conf: {}", key, error.what()));
        }
    }

private:
    void read(const fs::path& path, int depth) {
        if (depth > slurm_conf_depth_max) throw std::runtime_error(path.string() + " includes itself");
        std::istringstream file(os::read_file(path));
        std::string line;
        for (std::string part; std::getline(file, part);) {
            if (!config::append_line(line, part).continues) take(std::exchange(line, {}), depth);
        }
        take(line, depth);
    }

    void take(const std::string& line, int depth) {
        std::istringstream words(line);
        std::string key, value;
        if (words >> key >> std::ws && lower_case(key) == "include" && words >> value) {
            const Text cluster = (*this)["ClusterName"];
            for (std::size_t at = 0; cluster && (at = value.find("%c", at)) != value.npos; at += cluster->size())
                value.replace(at, 2, lower_case(*cluster));
            if (value.find('*') != value.npos) return;  // Slurm passes over a pattern.
            return read(folder_ / value, depth + 1);
        }
        words = std::istringstream(line);
        while (std::getline(words >> std::ws, key, '=') && words >> std::quoted(value, '"', '\0'))
            values_[lower_case(trim(key))] = value;
    }

    fs::path folder_;
    std::map<std::string, std::string> values_;
};

}  // namespace

std::optional<fs::path> find_slurm_conf() {
    if (const char* named = std::getenv("SLURM_CONF"); named && *named) return named;
    std::error_code unreadable;
    for (const char* path : {"/etc/slurm/slurm.conf", "/run/slurm/conf/slurm.conf"}) {
        if (fs::exists(path, unreadable)) return path;
    }
    return std::nullopt;
}

ClientSettings read_slurm_conf(const fs::path& path) {
    const SlurmConf conf(path);
    ClientSettings settings;
    if (const Text host = conf["AccountingStorageHost"]) settings.hosts = {*host};
    if (const Text host = conf["AccountingStorageBackupHost"]) settings.hosts.push_back(*host);
    settings.port = conf.number("AccountingStoragePort").value_or(settings.port);
    if (const auto seconds = conf.number("TCPTimeout")) settings.connect_timeout = std::chrono::seconds(*seconds);
    if (const auto seconds = conf.number("MessageTimeout")) settings.message_timeout = std::chrono::seconds(*seconds);
    settings.auth = {conf["AuthType"].value_or(""), conf["AuthInfo"].value_or(""), conf["ClusterName"].value_or(""),
                     path.parent_path()};
    // A site whose clusters have MUNGE keys of their own names the munged for accounting here.
    if (const Text pass = conf["AccountingStoragePass"]) settings.auth.auth_info = *pass;
    settings.tls = tls_settings(conf["TLSType"].value_or("tls/none"), conf["TLSParameters"].value_or(""),
                                path.parent_path(), settings.message_timeout);
    return settings;
}

}  // namespace tally::common
