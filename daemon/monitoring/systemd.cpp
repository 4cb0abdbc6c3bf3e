#include "daemon/monitoring/systemd.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>

#include "base/os/descriptor.hpp"

namespace tally::daemon::systemd {

void notify(std::string_view lines) {
    const char* variable = std::getenv("NOTIFY_SOCKET");
    const std::string_view path = variable ? variable : "";
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.empty() || path.size() > sizeof(address.sun_path)) return;
    path.copy(address.sun_path, path.size());
    if (path.starts_with('@')) address.sun_path[0] = '\0';  // An abstract socket.
    const os::Descriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    ::sendto(socket.get(), lines.data(), lines.size(), MSG_NOSIGNAL, reinterpret_cast<const sockaddr*>(&address),
             static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

std::optional<std::chrono::microseconds> watchdog_patience() {
    const char* watched = std::getenv("WATCHDOG_PID");
    const char* text = std::getenv("WATCHDOG_USEC");
    if (!text || (watched && watched != std::to_string(::getpid()))) return std::nullopt;
    const std::chrono::microseconds patience(std::strtoll(text, nullptr, 10));
    return patience.count() > 0 ? std::optional(patience) : std::nullopt;
}

}  // namespace tally::daemon::systemd
