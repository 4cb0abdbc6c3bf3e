#pragma once

#include "cli/command.hpp"
#include "daemon/net/link.hpp"
#include "protocol/wire.hpp"

namespace tally::cli {

/// A session with the daemon that slurm.conf, or `--host` and `--port`, name. Failures throw, with the cause.
class DaemonClient {
public:
    explicit DaemonClient(const Invocation& invocation);

    template <class Reply, class Request>
    Reply ask(protocol::MessageType type, const Request& request, protocol::MessageType reply) {
        const std::string packet = exchange(protocol::frame(type, protocol::oldest_version, request), reply);
        return protocol::decode<Reply>(protocol::split_packet(packet).body, protocol::oldest_version);
    }

private:
    std::string exchange(std::string_view frame, protocol::MessageType expected);

    std::optional<daemon::Link> link_;
    std::string address_;
};

}  // namespace tally::cli
