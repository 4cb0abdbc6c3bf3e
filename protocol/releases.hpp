#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/types.hpp"

/// The table of Slurm's releases. Layouts, the schema, archives and error messages all take their facts from it, so a
/// new release is one more row here, and `since` or `until` wherever it changes a message or a table.
namespace tally::protocol {

/// A release, by its protocol number. Nothing on the wire is tagged: the handshake's version decides the layout.
enum Version : u16 {
    v20_11 = 36 << 8,
    v21_08 = 37 << 8,
    v22_05 = 38 << 8,
    v23_02 = 39 << 8,
    v23_11 = 40 << 8,
    v24_05 = 41 << 8,
    v24_11 = 42 << 8,
    v25_05 = 43 << 8,
    v25_11 = 44 << 8,
    v26_05 = 45 << 8,
};

/// How much of a release we handle.
enum class Support {
    none,
    archives,  ///< Its archive files load, but its clients and its database are refused.
    served,
};

/// The reply with which a release expects `sacctmgr show config` to be answered.
enum class ConfigReply { pairs, record };

struct Release {
    std::string_view name;
    Version version;
    int schema_version;  ///< What its slurmdbd stores in convert_version_table.
    Version shape;       ///< The first release whose tables have the same columns and indexes.
    Support support;
    ConfigReply config_reply = ConfigReply::pairs;

    constexpr bool served() const { return support == Support::served; }
};

inline constexpr std::array releases{
    Release{"20.11", v20_11, 9, v20_11, Support::none},
    Release{"21.08", v21_08, 10, v21_08, Support::none},
    Release{"22.05", v22_05, 12, v22_05, Support::none},
    Release{"23.02", v23_02, 13, v23_02, Support::archives},
    Release{"23.11", v23_11, 14, v23_11, Support::archives},
    Release{"24.05", v24_05, 15, v24_05, Support::archives},
    Release{"24.11", v24_11, 16, v24_11, Support::served},
    Release{"25.05", v25_05, 16, v25_05, Support::served},
    Release{"25.11", v25_11, 16, v25_05, Support::served},
    Release{"26.05", v26_05, 16, v26_05, Support::served, ConfigReply::record},
};

/// Null if no release in the table has this protocol number.
constexpr const Release* find_release(u16 number) {
    for (const Release& release : releases) {
        if (release.version == number) return &release;
    }
    return nullptr;
}

constexpr const Release& release_of(Version version) { return releases.at((version - releases.front().version) >> 8); }

/// The oldest release of which we handle at least this much.
constexpr const Release& oldest_with(Support support) {
    for (const Release& release : releases) {
        if (release.support >= support) return release;
    }
    return releases.back();
}

/// The ends of the range that we serve.
inline constexpr Version oldest_version = oldest_with(Support::served).version;
inline constexpr Version newest_version = releases.back().version;

constexpr bool is_known_version(u16 number) { return number >= oldest_version && find_release(number) != nullptr; }

/// Whose protocol number this is, for a message: "Slurm 24.05", "a newer Slurm" and so on.
std::string describe_version(u16 number);

/// The releases of which we handle at least this much, for a message: "24.11 to 26.05".
std::string describe_releases(Support support = Support::served);

}  // namespace tally::protocol
