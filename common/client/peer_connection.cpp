#include "common/client/peer_connection.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <memory>

#include "protocol/wire.hpp"

namespace tally::common {
using os::set_option;

PeerConnection::PeerConnection(const std::string& host, u16 port, std::chrono::seconds connect_timeout,
                               const TlsContext& tls, const os::Keepalive& keepalive) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int failure = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
        throw std::runtime_error(fmt::format("cannot find {}: {}", host, ::gai_strerror(failure)));
    }
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owned(found, ::freeaddrinfo);
    for (const addrinfo* address = found; address; address = address->ai_next) {
        socket_ = os::Descriptor(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
        if (!socket_) continue;
        // On Linux the send timeout bounds connect too.
        set_option(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, timeval{connect_timeout.count(), 0});
        if (::connect(socket_.get(), address->ai_addr, address->ai_addrlen) != 0) continue;
        set_option(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, timeval{});
        os::tune_socket(socket_.get(), keepalive);
        if (!tls.enabled()) return;
        ::fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
        tls_ = std::make_unique<TlsSession>(tls, socket_.get(), TlsSession::Role::client);
        handshake_time_ = tls.settings().handshake_time;
        return;
    }
    if (errno == EINPROGRESS) errno = ETIMEDOUT;
    os::throw_errno(fmt::format("cannot connect to {} port {}", host, port));
}

PeerConnection::PeerConnection(const std::string& path) : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    if (path.size() >= sizeof address.sun_path) throw std::runtime_error("the path is too long for a socket");
    path.copy(address.sun_path, path.size());
    if (!socket_ || ::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        os::throw_errno("cannot connect");
}

void PeerConnection::send(std::string_view frame) {
    if (handshake_time_) {
        complete([&] { return tls_->handshake(); }, std::chrono::steady_clock::now() + *handshake_time_);
        handshake_time_.reset();
    }
    while (!frame.empty()) frame.remove_prefix(send_some(frame));
}

std::size_t PeerConnection::send_some(std::string_view bytes) {
    if (tls_) return complete([&] { return tls_->write(bytes); });
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) os::throw_errno("cannot send");
    return static_cast<std::size_t>(std::max<ssize_t>(sent, 0));
}

std::size_t PeerConnection::receive_some(std::span<char> into) {
    if (tls_) return complete([&] { return tls_->read(into); });
    const ssize_t received = ::recv(socket_.get(), into.data(), into.size(), 0);
    if (received == 0) throw std::runtime_error("the connection was closed");
    if (received < 0 && errno != EINTR) os::throw_errno("cannot receive");
    return static_cast<std::size_t>(std::max<ssize_t>(received, 0));
}

/// Repeats a call of `tls_` until it is done, and returns the bytes that it has moved.
std::size_t PeerConnection::complete(const std::function<TlsStep()>& call, Deadline deadline) {
    using namespace std::chrono;
    using enum TlsStep::State;
    for (;;) {
        const TlsStep step = call();
        if (step.state == done) return step.bytes;
        if (step.state == closed) throw std::runtime_error("the connection was closed");
        if (step.state == failed) throw std::runtime_error(step.failure);
        const auto left = deadline ? ceil<milliseconds>(*deadline - steady_clock::now()).count() : -1;
        if (deadline && left <= 0) throw std::runtime_error("it does not answer the TLS handshake");
        pollfd watched{.fd = socket_.get(), .events = step.state == needs_read ? short{POLLIN} : short{POLLOUT}};
        ::poll(&watched, 1, static_cast<int>(left));
    }
}

void PeerConnection::receive_exactly(std::string& bytes, std::size_t count) {
    bytes.resize(count);
    for (std::size_t have = 0; have < count;) have += receive_some(std::span(bytes).subspan(have));
}

std::string PeerConnection::receive(std::size_t bytes_max) {
    std::string bytes;
    receive_exactly(bytes, protocol::length_bytes);
    const auto length = protocol::decode<u32>(bytes, protocol::newest_version);
    if (length > bytes_max) throw std::runtime_error(fmt::format("a reply of {} bytes is too long", length));
    receive_exactly(bytes, length);
    return bytes;
}

bool PeerConnection::readable(std::chrono::milliseconds wait) const {
    return (tls_ && tls_->has_unread()) || os::readable(socket_.get(), wait);
}

void PeerConnection::shut_down() { ::shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace tally::common
