#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/config/config.hpp"
#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

namespace tally::cli {

enum class Status { ok = 0, findings = 1, failed = 2 };

struct Option {
    std::string name;   ///< Such as `--from`.
    std::string value;  ///< What the help calls its value. Empty for a flag; `a|b` allows only those words.
    std::string help;
    bool required = false;
};

/// What the user asked for, beyond the command's name.
struct Invocation {
    std::map<std::string, std::string, std::less<>> options;  ///< Those that were given. A flag's value is empty.
    std::string config_path;
    std::vector<std::string> overrides;
    bool json = false;

    bool has(std::string_view option) const { return options.contains(option); }
    std::string value(std::string_view option, const std::string& otherwise = "") const;

    /// The daemon's configuration, read when it is first needed.
    const daemon::Config& config() const;
    storage::Login login() const;

    /// The one that `--cluster` names, or else all. Throws if the database has a schema that we do not serve.
    std::vector<storage::ClusterName> clusters(storage::Connection& db) const;

    mutable std::optional<daemon::Config> loaded_config;
};

/// To add one, write a file that defines it and list it in commands.cpp. It fails by throwing.
struct Command {
    std::string group;  ///< The word before its name, if any.
    std::string name;
    std::string summary;
    std::string example;
    std::vector<Option> options;
    Status (*run)(const Invocation&);
};

inline const Option cluster_option{"--cluster", "NAME", "Only this cluster"};

std::vector<Command> commands();

/// What each group of commands is for.
std::string group_summary(const std::string& group);

/// All of tallyctl. Returns the exit status.
int run(int count, const char* const* words);

}  // namespace tally::cli
