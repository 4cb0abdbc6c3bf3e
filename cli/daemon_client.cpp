#include "cli/daemon_client.hpp"

#include "cli/slurm_conf.hpp"
#include "daemon/limits.hpp"
#include "daemon/net/greeting.hpp"
#include "protocol/messages.hpp"

namespace tally::cli {
namespace {

using protocol::MessageType;

ClientSettings client_settings(const Invocation& invocation) {
    const auto path = find_slurm_conf();
    if (!path && !invocation.has("--host"))
        throw std::runtime_error(
            "there is no /etc/slurm/slurm.conf to name the daemon; set SLURM_CONF, or give --host");
    ClientSettings settings = path ? read_slurm_conf(*path) : ClientSettings();
    if (invocation.has("--host")) settings.hosts = {invocation.value("--host")};
    settings.port = static_cast<u16>(invocation.number("--port", 1, 0xffff, settings.port));
    return settings;
}

}  // namespace

DaemonClient::DaemonClient(const Invocation& invocation) {
    const ClientSettings settings = client_settings(invocation);
    std::string failures;
    for (const std::string& host : settings.hosts) {
        address_ = fmt::format("{} port {}", host, settings.port);
        protocol::Envelope hello = daemon::greeting(settings.auth.cluster, protocol::ConnectionType::dbd);
        daemon::sign_as_client(hello, settings.auth);
        try {
            link_.emplace(host, settings.port, settings.connect_timeout);
            daemon::send_greeting(*link_, hello, settings.message_timeout);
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
