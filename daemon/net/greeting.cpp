#include "daemon/net/greeting.hpp"

#include "daemon/limits.hpp"
#include "protocol/messages.hpp"

namespace tally::daemon {

protocol::Envelope greeting(const std::string& cluster, protocol::ConnectionType type, u16 port) {
    using namespace protocol;
    return {.version = oldest_version,
            .flags = header_flag::global_auth_key | header_flag::dbd_connection,
            .type = MessageType::persist_init,
            .body = encoded(Handshake{oldest_version, cluster, type, port}, oldest_version)};
}

void send_greeting(Link& link, const protocol::Envelope& signed_greeting, std::chrono::seconds patience) {
    using namespace protocol;
    link.send(frame(signed_greeting));
    if (!link.has_news(patience)) throw std::runtime_error("it does not answer");
    const std::string reply = link.receive(limits::handshake_bytes);
    if (const Code code = decode<ReturnCode>(split_packet(reply).body, oldest_version).code; code != Code::success)
        throw Error(code);
}

}  // namespace tally::daemon
