#pragma once

#include <chrono>

#include "protocol/types.hpp"
#include "storage/os/descriptor.hpp"
#include "storage/os/sockets.hpp"

namespace tally::daemon {

/// A connection that we open, for a thread that may block. Failures throw std::runtime_error.
class Link {
public:
    Link(const std::string& host, u16 port, std::chrono::seconds connect_timeout, const os::Keepalive& keepalive = {});

    /// To a Unix socket.
    explicit Link(const std::string& path);

    void send(std::string_view frame);

    /// The next frame without its length. It waits as long as the peer lives.
    std::string receive(std::size_t bytes_max);

    /// Whether the peer has hung up, or sent something. It waits that long at most.
    bool has_news(std::chrono::milliseconds wait = {}) const;

    /// From any thread: makes the call in progress, and every later one, fail.
    void sever();

private:
    void receive_exactly(std::string& bytes, std::size_t count);

    os::Descriptor socket_;
};

}  // namespace tally::daemon
