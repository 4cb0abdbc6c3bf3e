#pragma once

#include <chrono>

#include "protocol/types.hpp"
#include "storage/os/descriptor.hpp"

namespace tally::daemon {

/// A connection that we open, for a thread that may block. Failures throw std::runtime_error.
class Link {
public:
    Link(const std::string& host, u16 port, std::chrono::seconds connect_timeout);

    void send(std::string_view frame);

    /// The next frame without its length. It waits as long as the peer lives.
    std::string receive(std::size_t bytes_max);

    /// Whether the peer has hung up, or sent something unasked. It does not block.
    bool ended() const;

    /// From any thread: makes the call in progress, and every later one, fail.
    void sever();

private:
    void receive_exactly(std::string& bytes, std::size_t count);

    os::Descriptor socket_;
};

struct Keepalive {
    int idle_seconds = 30;
    int interval_seconds = 30;
    int probes = 3;
};

/// Sends each write at once, and notices a peer that has vanished.
void tune_socket(int socket, const Keepalive& keepalive);

}  // namespace tally::daemon
