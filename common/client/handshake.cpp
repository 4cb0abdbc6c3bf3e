#include "common/client/handshake.hpp"

#include "protocol/messages.hpp"

namespace tally::common {

using namespace protocol;

std::vector<Version> offered_versions() {
    std::vector<Version> versions{v24_11};
    for (u16 number = newest_version; number >= oldest_version; number -= 256) {
        if (number != v24_11) versions.push_back(Version{number});
    }
    return versions;
}

DaemonConnection connect_to_daemon(const std::function<PeerConnection()>& connect, Handshake hello,
                                   const std::function<void(Envelope&)>& sign, std::chrono::seconds patience) {
    for (const Version version : offered_versions()) {
        hello.version = version;
        Envelope message{.version = version,
                         .flags = header_flag::global_auth_key | header_flag::dbd_connection,
                         .type = MessageType::persist_init,
                         .body = encoded(hello, version)};
        sign(message);
        PeerConnection peer = connect();
        peer.send(frame(message));
        if (!peer.readable(patience)) throw std::runtime_error("it does not answer");
        const std::string reply = peer.receive(handshake_bytes_max);
        const Code code = decode<ReturnCode>(split_packet(reply).body, version).code;
        if (code == Code::success) return {std::move(peer), version};
        if (code != Code::protocol_version) throw Error(code);
    }
    throw VersionsRefused("it takes no protocol version that tallydbd " TALLY_VERSION " speaks");
}

}  // namespace tally::common
