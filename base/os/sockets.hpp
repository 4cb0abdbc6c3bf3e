#pragma once

#include <sys/socket.h>

#include <chrono>
#include <set>
#include <string>

#include "base/types.hpp"

namespace tally::os {

template <class T>
void set_option(int socket, int level, int name, T value) {
    ::setsockopt(socket, level, name, &value, sizeof(value));
}

struct Keepalive {
    int idle_seconds = 30;
    int interval_seconds = 30;
    int probes = 3;
};

/// Sends each write at once, and notices a peer that has vanished while we wait for it.
void tune_socket(int socket, const Keepalive& keepalive);

/// Whether the peer has hung up, or sent something. It waits that long at most.
bool readable(int socket, std::chrono::milliseconds wait = {});

/// A TCP port that is free at this moment.
u16 free_port();

/// The TCP ports on which a process listens. If its descriptors are hidden from us, all those of its user.
std::set<u16> listening_ports(int pid);

/// This host, as gethostname gives it.
std::string host_name();

}  // namespace tally::os
