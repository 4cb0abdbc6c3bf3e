#include "daemon/auth/authenticator.hpp"

#include "daemon/auth/munge.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;

/// Slurm's mark for an id that it could not establish.
constexpr u32 nobody = 99;

}  // namespace

Authenticator::Authenticator(const Config& config)
    : munge_socket_(config.munge_socket),
      allow_unbound_(!list_option(config.communication_parameters, "block_null_hash")),
      allow_type_only_(!list_option(config.communication_parameters, "block_zero_hash")) {
    if (!config.auth_alt_types.empty()) jwt_.emplace(config);
}

Identity Authenticator::verify(const Envelope& message) const {
    const Credential& credential = message.credential;
    Identity identity;
    if (credential.plugin == AuthPlugin::munge) {
        identity = verify_munge(message);
    } else if (credential.plugin == AuthPlugin::jwt && jwt_) {
        identity = jwt_->verify(credential.token.value_or(""), credential.user);
    } else {
        throw Error(Code::authentication, "the client's kind of credential is in neither AuthType nor AuthAltTypes");
    }
    if (identity.uid == nobody) throw Error(Code::authentication, "the credential is that of nobody");
    return identity;
}

Identity Authenticator::verify_munge(const Envelope& message) const {
    const munge::Contents contents = munge::decode(munge_socket_, message.credential.token.value_or(""));
    check_binding(contents.payload, message);
    return {contents.gid == nobody ? nobody : contents.uid};
}

void Authenticator::check_binding(const std::string& payload, const Envelope& message) const {
    if (payload == binding(message.type, message.body)) return;
    if (payload.empty() ? allow_unbound_ : allow_type_only_ && payload == type_binding(message.type)) return;
    throw Error(Code::incomplete_packet, "the credential's hash does not match the message");
}

void Authenticator::sign(Envelope& message) const {
    message.credential = {AuthPlugin::munge, munge::encode(munge_socket_, binding(message.type, message.body))};
}

}  // namespace tally::daemon
