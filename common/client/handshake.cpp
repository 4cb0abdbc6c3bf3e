#include "common/client/handshake.hpp"

#include "protocol/messages.hpp"

namespace tally::common {

protocol::Envelope handshake_message(const std::string& cluster, protocol::ConnectionType type, u16 port) {
    using namespace protocol;
    return {.version = oldest_version,
            .flags = header_flag::global_auth_key | header_flag::dbd_connection,
            .type = MessageType::persist_init,
            .body = encoded(Handshake{oldest_version, cluster, type, port}, oldest_version)};
}

void send_handshake(PeerConnection& link, const protocol::Envelope& signed_handshake, std::chrono::seconds patience) {
    using namespace protocol;
    link.send(frame(signed_handshake));
    if (!link.readable(patience)) throw std::runtime_error("it does not answer");
    const std::string reply = link.receive(protocol::handshake_bytes_max);
    if (const Code code = decode<ReturnCode>(split_packet(reply).body, oldest_version).code; code != Code::success)
        throw Error(code);
}

}  // namespace tally::common
