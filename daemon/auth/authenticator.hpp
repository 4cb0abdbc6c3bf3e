#pragma once

#include "daemon/auth/jwt.hpp"
#include "protocol/envelope.hpp"

namespace tally::daemon {

/// Checks the credentials of clients, and makes our own. Its calls block.
class Authenticator {
public:
    explicit Authenticator(const Config& config);

    /// Throws Error with the cause.
    Identity verify(const protocol::Envelope& message) const;

    /// Gives a message the credential that binds us to its type and body.
    void sign(protocol::Envelope& message) const;

private:
    Identity verify_munge(const protocol::Envelope& message) const;
    void check_binding(const std::string& payload, const protocol::Envelope& message) const;

    std::string munge_socket_;
    bool allow_unbound_;
    bool allow_type_only_;
    std::optional<JwtVerifier> jwt_;
};

}  // namespace tally::daemon
