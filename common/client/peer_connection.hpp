#pragma once

#include <chrono>
#include <functional>

#include "base/os/descriptor.hpp"
#include "base/os/sockets.hpp"
#include "base/types.hpp"
#include "common/tls/session.hpp"

namespace tally::common {

/// A connection that we open, for a thread that may block. Failures throw std::runtime_error.
class PeerConnection {
public:
    /// The TLS handshake is left to the first `send`, so that `shut_down` can end it.
    PeerConnection(const std::string& host, u16 port, std::chrono::seconds connect_timeout, const TlsContext& tls,
                   const os::Keepalive& keepalive = {});

    /// To a Unix socket.
    explicit PeerConnection(const std::string& path);

    PeerConnection(PeerConnection&&) = default;
    PeerConnection& operator=(PeerConnection&&) = default;
    ~PeerConnection() { tls_.reset(); }  // It says goodbye on the socket.

    void send(std::string_view frame);

    /// The next frame without its length. It waits as long as the peer lives.
    std::string receive(std::size_t bytes_max);

    /// Whether the peer has hung up, or sent something. It waits that long at most.
    bool readable(std::chrono::milliseconds wait = {}) const;

    /// From any thread: makes the call in progress, and every later one, fail.
    void shut_down();

private:
    using Deadline = std::optional<std::chrono::steady_clock::time_point>;

    void receive_exactly(std::string& bytes, std::size_t count);
    std::size_t send_some(std::string_view bytes);
    std::size_t receive_some(std::span<char> into);
    std::size_t complete(const std::function<TlsStep()>& call, Deadline deadline = {});

    std::unique_ptr<TlsSession> tls_;                     ///< Null for plain text.
    std::optional<std::chrono::seconds> handshake_time_;  ///< Set while the handshake is still to be made.
    os::Descriptor socket_;
};

}  // namespace tally::common
