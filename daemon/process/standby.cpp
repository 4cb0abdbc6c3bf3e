#include "daemon/process/standby.hpp"

#include <fmt/core.h>

#include <future>

#include "base/os/pause.hpp"
#include "base/text.hpp"
#include "common/client/handshake.hpp"
#include "daemon/monitoring/health.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;
using namespace std::chrono_literals;

/// Notices within about ten seconds a primary whose host has vanished.
constexpr os::Keepalive watchful{.idle_seconds = 4, .interval_seconds = 2, .probes = 3};

bool names_host(std::string_view setting, std::string_view host) {
    const auto short_form = [](std::string_view name) { return name.substr(0, name.find('.')); };
    return setting == "localhost" || equal_ignoring_case(short_form(setting), short_form(host));
}

/// A connection that the primary has accepted, or none and the reason.
std::optional<common::PeerConnection> connect_to_primary(const LoadedConfig& loaded, std::string& failure) {
    const common::Config& config = loaded.config;
    try {
        common::PeerConnection link(config.dbd_addr, config.dbd_port, std::chrono::seconds(config.tcp_timeout_seconds),
                                    watchful);
        Envelope hello = common::handshake_message("backup_slurmdbd", ConnectionType::backup_dbd, config.dbd_port);
        loaded.authenticator.sign(hello);
        common::send_handshake(link, hello, std::chrono::seconds(config.message_timeout_seconds));
        return link;
    } catch (const std::runtime_error& error) {
        failure = error.what();
        return std::nullopt;
    }
}

}  // namespace

Role role_of(const std::string& host, const common::Config& config) {
    const bool has_standby = !config.dbd_backup_host.empty();
    if (has_standby && names_host(config.dbd_backup_host, host)) return Role::standby;
    if (names_host(config.dbd_host, host)) return Role::primary;
    if (has_standby) {
        throw std::runtime_error(
            fmt::format("this host, {}, is neither DbdHost ({}) nor DbdBackupHost ({}); set one of them to its name",
                        host, config.dbd_host, config.dbd_backup_host));
    }
    log::warning("DbdHost is {}, but this host is {}; serving all the same, as no standby is configured",
                 config.dbd_host, host);
    return Role::primary;
}

void stand_by(const CurrentConfig& loaded, const std::function<void(const std::stop_token&)>& serve,
              const std::stop_token& stop) {
    std::string failure;
    std::optional<common::PeerConnection> primary = connect_to_primary(*loaded.get(), failure);
    while (!stop.stop_requested()) {
        if (primary) {
            health::enter(health::Phase::standing_by);
            log::info("standing by: the primary is active");
            while (!primary->readable() && os::pause(stop, 200ms)) continue;
            if (!stop.stop_requested()) primary = connect_to_primary(*loaded.get(), failure);
            continue;
        }
        log::warning("taking over from the primary: {}", failure);
        std::stop_source hand_back;
        const std::stop_callback also_at_shutdown(stop, [&] { hand_back.request_stop(); });
        std::future<void> serving = std::async(std::launch::async, serve, hand_back.get_token());
        while (!primary && serving.wait_for(1s) == std::future_status::timeout)
            primary = connect_to_primary(*loaded.get(), failure);
        if (primary) log::info("handing back to the primary");
        hand_back.request_stop();
        serving.get();
    }
}

}  // namespace tally::daemon
