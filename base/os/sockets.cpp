#include "base/os/sockets.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <array>

namespace tally::os {

void tune_socket(int socket, const Keepalive& keepalive) {
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, keepalive.idle_seconds);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, keepalive.interval_seconds);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, keepalive.probes);
}

bool readable(int socket, std::chrono::milliseconds wait) {
    pollfd watched{.fd = socket, .events = POLLIN | POLLRDHUP, .revents = 0};
    return ::poll(&watched, 1, static_cast<int>(wait.count())) != 0;
}

std::string host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

}  // namespace tally::os
