#include "cli/commands/backup/generation.hpp"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "cli/commands/backup/dump_file.hpp"

namespace tally::cli {
namespace {

namespace fs = std::filesystem;

/// Rises only when an older tallyctl would misread the backup. New members alone do not raise it.
constexpr int manifest_format = 1;
constexpr const char* manifest_name = "manifest.json";

void manifest_members(auto member, Is<Generation> auto& generation) {
    member("database", generation.database);
    member("taken", generation.taken);
    member("server_version", generation.server_version);
    member("collation", generation.collation);
    member("bytes", generation.bytes);
    member("sha256", generation.sha256);
    member("tables", generation.contents.rows_by_table);
    member("views", generation.contents.views);
}

Generation read_manifest(const fs::path& folder) {
    const std::string path = folder / manifest_name;
    try {
        const Json manifest = Json::parse(os::read_file(path));
        if (const int format = manifest.at("format"); format != manifest_format)
            throw std::runtime_error(fmt::format("{} has format {}, which needs a newer tallyctl", path, format));
        Generation generation{folder};
        manifest_members([&](const char* name, auto& field) { manifest.at(name).get_to(field); }, generation);
        return generation;
    } catch (const Json::exception& error) {
        throw std::runtime_error(fmt::format("{} is damaged: {}", path, error.what()));
    }
}

std::string file_safe(std::string name) {
    std::ranges::replace(name, '/', '_');
    return name;
}

u64 total_rows(const storage::dump::Contents& contents) {
    u64 rows = 0;
    for (const auto& table : contents.rows_by_table) rows += table.second;
    return rows;
}

}  // namespace

void Generation::write_manifest() const {
    Json manifest{{"format", manifest_format}, {"tallyctl_version", TALLY_VERSION}};
    manifest_members([&](const char* name, const auto& field) { manifest[name] = field; }, *this);
    os::replace_file(folder / manifest_name, manifest.dump(2) + '\n');
}

Text Generation::damage() const {
    if (!fs::exists(dump_path())) return dump_path().string() + " is missing";
    if (sha256_of(dump_path()) == sha256) return std::nullopt;
    return fmt::format("{} does not have the checksum in its manifest; it has {} bytes, and had {}",
                       dump_path().string(), fs::file_size(dump_path()), bytes);
}

Json Generation::summary() const {
    return {{"path", folder.string()},
            {"database", database},
            {"taken", taken},
            {"bytes", bytes},
            {"sha256", sha256},
            {"tables", contents.rows_by_table.size()},
            {"rows", total_rows(contents)}};
}

std::string Generation::summary_line() const {
    return fmt::format("{}: {}, {}, {}", folder.string(), counted(contents.rows_by_table.size(), "table"),
                       counted(total_rows(contents), "row"), format_bytes(bytes));
}

std::string generation_name(const std::string& database, Time time) {
    return fmt::format("{}-{:%Y%m%dT%H%M%SZ}", file_safe(database), fmt::gmtime(time));
}

std::vector<fs::path> generations_in(const fs::path& parent, const std::string& database) {
    static const std::regex form(R"((.*)-\d{8}T\d{6}Z)");
    std::vector<fs::path> folders;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
        const std::string name = entry.path().filename();
        std::smatch parts;
        if (std::regex_match(name, parts, form) && parts[1] == file_safe(database) &&
            fs::exists(entry.path() / manifest_name))
            folders.push_back(entry.path());
    }
    std::ranges::sort(folders);
    return folders;
}

Generation choose_generation(const fs::path& path, const std::string& database) {
    if (!fs::is_directory(path))
        throw std::runtime_error(path.string() + " is not a folder; name a backup's folder, or the one that holds it");
    if (fs::exists(path / manifest_name)) return read_manifest(path);
    const std::vector<fs::path> all = generations_in(path, database);
    if (all.empty()) throw std::runtime_error(fmt::format("{} holds no backup of {}", path.string(), database));
    return read_manifest(all.back());
}

}  // namespace tally::cli
