#include "base/os/sockets.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "base/os/descriptor.hpp"
#include "base/text.hpp"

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

u16 free_port() {
    const Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET};
    socklen_t size = sizeof address;
    auto* const general = reinterpret_cast<sockaddr*>(&address);
    if (!socket || ::bind(socket.get(), general, size) != 0 || ::getsockname(socket.get(), general, &size) != 0)
        throw_errno("cannot find a free port");
    return ntohs(address.sin_port);
}

std::set<u16> listening_ports(int pid) {
    namespace fs = std::filesystem;
    const fs::path process = fs::path("/proc") / std::to_string(pid);
    std::error_code hidden, gone;
    std::set<std::string> sockets;
    for (const auto& descriptor : fs::directory_iterator(process / "fd", hidden))
        sockets.insert(fs::read_symlink(descriptor, gone));
    std::string uid;
    for (std::ifstream status(process / "status"); status >> uid;) {
        if (uid == "Uid:" && status >> uid) break;
    }

    std::set<u16> ports;
    for (const char* table : {"net/tcp", "net/tcp6"}) {
        std::ifstream file(process / table);
        for (std::string line; std::getline(file, line);) {
            std::istringstream words(line);
            const std::vector<std::string> cells{std::istream_iterator<std::string>(words), {}};
            constexpr std::size_t address = 1, state = 3, owner = 7, inode = 9;
            if (cells.size() <= inode || cells[state] != "0A") continue;
            if (hidden ? cells[owner] == uid : sockets.contains("socket:[" + cells[inode] + ']'))
                ports.insert(parse_integer<u16>(split(cells[address], ':').back(), 16).value_or(0));
        }
    }
    return ports;
}

std::string host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

}  // namespace tally::os
