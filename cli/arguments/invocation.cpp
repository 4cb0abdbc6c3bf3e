
#include "base/text.hpp"
#include "cli/arguments/command.hpp"
#include "common/config/database_login.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/schema/schema.hpp"

namespace tally::cli {

std::string Invocation::value(std::string_view option, const std::string& otherwise) const {
    const auto found = options.find(option);
    return found == options.end() ? otherwise : found->second;
}

std::vector<std::string> Invocation::list(std::string_view option) const {
    if (!has(option)) return {};
    const std::string text = value(option);
    if (text.empty() || text.starts_with(',') || text.ends_with(',') || text.find(",,") != text.npos)
        throw std::runtime_error(fmt::format("{} has an empty item; write a,b,c", option));
    const auto parts = split(text, ',');
    return {parts.begin(), parts.end()};
}

u32 Invocation::number(std::string_view option, u32 least, u32 most, u32 otherwise) const {
    if (!has(option)) return otherwise;
    const std::string text = value(option);
    const auto number = parse_integer<u32>(text);
    if (number && *number >= least && *number <= most) return *number;
    throw std::runtime_error(
        fmt::format("{} takes a whole number from {} to {}, not \"{}\"", option, least, most, text));
}

const common::Config& Invocation::config() const {
    if (!loaded_config) loaded_config = common::load_config(config_path, overrides);
    return *loaded_config;
}

storage::Login Invocation::login() const { return common::database_login(config()); }

std::vector<storage::ClusterName> Invocation::clusters(storage::Connection& db) const {
    if (!storage::stored_schema_version(db)) {
        throw std::runtime_error(fmt::format("the database {} has no accounting tables", config().storage_loc));
    }
    storage::check_schema(db);
    std::vector<storage::ClusterName> all = storage::live_clusters(db);
    if (!has(cluster_option.name)) return all;
    const std::string wanted = value(cluster_option.name);
    std::vector<std::string> known;
    for (const storage::ClusterName& cluster : all) {
        if (equal_ignoring_case(cluster.str(), wanted)) return {cluster};
        known.push_back(cluster.str());
    }
    throw std::runtime_error(fmt::format("there is no cluster \"{}\"; the database has {}", wanted,
                                         known.empty() ? "none" : join(known, ", ")));
}

}  // namespace tally::cli
