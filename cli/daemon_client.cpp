#include "cli/daemon_client.hpp"

#include "cli/slurm_conf.hpp"
#include "daemon/auth/authenticator.hpp"
#include "daemon/limits.hpp"
#include "daemon/net/greeting.hpp"
#include "protocol/messages.hpp"

namespace tally::cli {
namespace {

using protocol::MessageType;

daemon::Config client_config(const Invocation& invocation) {
    const auto path = find_slurm_conf();
    if (!path && !invocation.has("--host"))
        throw std::runtime_error(
            "there is no /etc/slurm/slurm.conf to name the daemon; set SLURM_CONF, or give --host");
    daemon::Config config = path ? read_slurm_conf(*path) : daemon::Config();
    if (invocation.has("--host")) {
        config.dbd_addr = invocation.value("--host");
        config.dbd_backup_host.clear();
    }
    config.dbd_port = static_cast<u16>(invocation.number("--port", 1, 0xffff, config.dbd_port));
    return config;
}

void sign(protocol::Envelope& message, const daemon::Config& config) {
    if (const char* token = std::getenv("SLURM_JWT"); token && *token) {
        message.credential = {protocol::AuthPlugin::jwt, token};
    } else {
        daemon::Authenticator(config).sign(message);
    }
}

}  // namespace

DaemonClient::DaemonClient(const Invocation& invocation) {
    const daemon::Config config = client_config(invocation);
    std::string failures;
    for (const std::string& host : {config.dbd_addr, config.dbd_backup_host}) {
        if (host.empty()) continue;
        address_ = fmt::format("{} port {}", host, config.dbd_port);
        protocol::Envelope hello = daemon::greeting("", protocol::ConnectionType::dbd);
        sign(hello, config);
        try {
            link_.emplace(host, config.dbd_port, std::chrono::seconds(config.tcp_timeout_seconds));
            daemon::send_greeting(*link_, hello, std::chrono::seconds(config.message_timeout_seconds));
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
        packet = link_->receive(daemon::limits::controller_frame_bytes);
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

}  // namespace tally::cli
