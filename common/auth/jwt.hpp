#pragma once

#include <map>

#include "common/auth/identity.hpp"
#include "common/config/config.hpp"

namespace tally::common {

/// auth/jwt, with the keys that `AuthAltParameters` names.
class JwtVerifier {
public:
    /// Reads the key files. Throws, naming the file and the cause.
    explicit JwtVerifier(const Config& config);

    /// `as_user` is whom the bearer wants to act as. Throws Error with the cause, which never quotes the token.
    Identity verify(const std::string& token, const Text& as_user) const;

private:
    std::string shared_key_;
    std::multimap<std::string, std::string> public_keys_;  ///< PEM, by key id.
    Text user_claim_;
    bool ids_from_claims_;
    bool ids_from_claims_only_;
    u32 slurm_uid_;
};

}  // namespace tally::common
