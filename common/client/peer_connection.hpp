#pragma once

#include <chrono>

#include "base/os/descriptor.hpp"
#include "base/os/sockets.hpp"
#include "base/types.hpp"

namespace tally::common {

/// A connection that we open, for a thread that may block. Failures throw std::runtime_error.
class PeerConnection {
public:
    PeerConnection(const std::string& host, u16 port, std::chrono::seconds connect_timeout,
                   const os::Keepalive& keepalive = {});

    /// To a Unix socket.
    explicit PeerConnection(const std::string& path);

    void send(std::string_view frame);

    /// The next frame without its length. It waits as long as the peer lives.
    std::string receive(std::size_t bytes_max);

    /// Whether the peer has hung up, or sent something. It waits that long at most.
    bool readable(std::chrono::milliseconds wait = {}) const;

    /// From any thread: makes the call in progress, and every later one, fail.
    void shut_down();

private:
    void receive_exactly(std::string& bytes, std::size_t count);

    os::Descriptor socket_;
};

}  // namespace tally::common
