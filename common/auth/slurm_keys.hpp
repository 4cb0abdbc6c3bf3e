#pragma once

#include <filesystem>

#include "common/auth/identity.hpp"

namespace tally::common {

/// auth/slurm: tokens signed with a key that all of a site's daemons share.
class SlurmKeys {
public:
    struct Contents {
        Identity identity;
        u32 gid = 0;
        std::string payload;
    };

    /// Reads slurm.jwks in `folder`, or else slurm.key. `auth_info` is `AuthInfo`. Throws, naming the file and the
    /// cause.
    SlurmKeys(const std::filesystem::path& folder, std::string_view auth_info);

    /// Throws Error with the cause, which never quotes the token.
    Contents verify(const std::string& token) const;

    /// A token for this process's user.
    std::string sign(const std::string& payload) const;

private:
    struct Key {
        Text id;
        std::string secret;
        Time expiry = 0;
    };

    void read_key_set(const std::string& path);
    const Key& key_for(const std::string& token) const;

    std::vector<Key> keys_;  ///< The default comes first.
    Time lifetime_;
    bool names_from_tokens_;
};

}  // namespace tally::common
