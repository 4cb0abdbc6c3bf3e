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
constexpr os::Keepalive quick_keepalive{.idle_seconds = 4, .interval_seconds = 2, .probes = 3};

bool names_host(std::string_view setting, std::string_view host) {
    const auto short_form = [](std::string_view name) { return name.substr(0, name.find('.')); };
    return setting == "localhost" || equal_ignoring_case(short_form(setting), short_form(host));
}

/// What a handshake with the primary has shown.
struct Primary {
    bool active = false;
    std::optional<common::PeerConnection> connection;  ///< None if it is away, or speaks none of our versions.
    std::string failure;

    /// Whether it must be asked again.
    bool may_have_changed() const { return !connection || connection->readable(); }
};

Primary probe_primary(const LoadedConfig& loaded) {
    const common::Config& config = loaded.config;
    const auto connect = [&] {
        return common::PeerConnection(config.dbd_addr, config.dbd_port,
                                      std::chrono::seconds(config.tcp_timeout_seconds), loaded.tls, quick_keepalive);
    };
    const Handshake hello{.cluster = "backup_slurmdbd", .type = ConnectionType::backup_dbd, .port = config.dbd_port};
    const auto sign = [&](Envelope& message) { loaded.authenticator.sign(message); };
    try {
        return {
            true,
            common::connect_to_daemon(connect, hello, sign, std::chrono::seconds(config.message_timeout_seconds)).peer};
    } catch (const common::VersionsRefused& error) {
        return {true, std::nullopt, error.what()};  // It serves its own clients, so we must not.
    } catch (const std::runtime_error& error) {
        return {false, std::nullopt, error.what()};
    }
}

/// Returns once the primary is away, or at `stop`.
void watch_primary(Primary& primary, const CurrentConfig& loaded, const std::stop_token& stop) {
    health::enter(health::Phase::standing_by);
    log::info("standing by: the primary is active{}", primary.connection ? "" : ", though " + primary.failure);
    while (primary.active && os::pause(stop, primary.connection ? 200ms : 3s)) {
        if (primary.may_have_changed()) primary = probe_primary(*loaded.get());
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
    Primary primary = probe_primary(*loaded.get());
    while (!stop.stop_requested()) {
        if (primary.active) {
            watch_primary(primary, loaded, stop);
            continue;
        }
        log::warning("taking over from the primary: {}", primary.failure);
        std::stop_source hand_back;
        const std::stop_callback also_at_shutdown(stop, [&] { hand_back.request_stop(); });
        std::future<void> serving = std::async(std::launch::async, serve, hand_back.get_token());
        while (!primary.active && serving.wait_for(1s) == std::future_status::timeout)
            primary = probe_primary(*loaded.get());
        if (primary.active) log::info("handing back to the primary");
        hand_back.request_stop();
        serving.get();
    }
}

}  // namespace tally::daemon
