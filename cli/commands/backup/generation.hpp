#pragma once

#include <filesystem>

#include "cli/output/output.hpp"
#include "storage/dump/text.hpp"

namespace tally::cli {

/// One backup: a folder DATABASE-YYYYMMDDTHHMMSSZ with a dump and its manifest. docs/tallyctl.md gives the format.
struct Generation {
    std::filesystem::path folder;
    std::string database;
    std::string taken;  ///< UTC, as 2026-03-01T12:00:00Z.
    std::string server_version;
    std::string collation;
    u64 bytes = 0;
    std::string sha256;
    storage::dump::Contents contents;

    std::filesystem::path dump_path() const { return folder / "dump.sql.gz"; }

    void write_manifest() const;

    /// A complaint if the dump is not the one that the manifest describes.
    Text damage() const;

    /// The facts that the commands print about a backup.
    Json summary() const;
    std::string summary_line() const;
};

std::string generation_name(const std::string& database, Time time);

/// The folders in `parent` that are named as that database's and have a manifest, oldest first.
std::vector<std::filesystem::path> generations_in(const std::filesystem::path& parent, const std::string& database);

/// The generation that `path` is, or else that database's newest in it. Throws if there is none that we can read.
Generation choose_generation(const std::filesystem::path& path, const std::string& database);

}  // namespace tally::cli
