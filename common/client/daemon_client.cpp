#include "common/client/daemon_client.hpp"

#include "common/client/handshake.hpp"
#include "protocol/messages.hpp"

namespace tally::common {
using protocol::MessageType;

DaemonClient::DaemonClient(const ClientSettings& settings) {
    std::string failures;
    for (const std::string& host : settings.hosts) {
        address_ = fmt::format("{} port {}", host, settings.port);
        protocol::Envelope hello = handshake_message(settings.auth.cluster, protocol::ConnectionType::dbd);
        sign_as_client(hello, settings.auth);
        try {
            link_.emplace(host, settings.port, settings.connect_timeout);
            send_handshake(*link_, hello, settings.message_timeout);
            return;
        } catch (const std::runtime_error& error) {
            failures += link_ ? fmt::format("; {}: {}", address_, error.what()) : fmt::format("; {}", error.what());
            link_.reset();
        }
    }
    throw std::runtime_error("no accounting daemon accepts us" + failures);
}

std::string DaemonClient::exchange(std::string_view frame, MessageType expected) {
    std::string packet;
    try {
        link_->send(frame);
        packet = link_->receive(protocol::batch_bytes_max);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("the daemon at {} broke off: {}", address_, error.what()));
    }
    const auto [type, body] = protocol::split_packet(packet);
    if (type == expected) return packet;
    const auto refusal = protocol::decode<protocol::ReturnCode>(body, protocol::oldest_version);
    const std::string comment = refusal.comment.value_or(describe(refusal.code));
    if (comment.starts_with("Failed to unpack") || comment.starts_with("Invalid RPC")) {
        throw std::runtime_error(
            fmt::format("the daemon at {} does not know this request. It needs tallydbd " TALLY_VERSION
                        " or later; with Slurm's own slurmdbd, use sacct and sreport",
                        address_));
    }
    throw std::runtime_error(comment);
}

}  // namespace tally::common
