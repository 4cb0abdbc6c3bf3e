#pragma once

#include "common/client/handshake.hpp"
#include "common/client/slurm_conf.hpp"
#include "protocol/wire.hpp"

namespace tally::common {

/// A session with the daemon or its standby, for tallyctl's reports. Failures throw, with the cause.
class DaemonClient {
public:
    explicit DaemonClient(const ClientSettings& settings);

    template <class Reply, class Request>
    Reply ask(protocol::MessageType type, const Request& request, protocol::MessageType reply) {
        const std::string packet = exchange(protocol::frame(type, daemon_->version, request), reply);
        return protocol::decode<Reply>(protocol::split_packet(packet).body, daemon_->version);
    }

private:
    std::string exchange(std::string_view frame, protocol::MessageType expected);

    std::optional<DaemonConnection> daemon_;
    std::string address_;
};

}  // namespace tally::common
