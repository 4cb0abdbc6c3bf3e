#pragma once

#include "common/config/config.hpp"

struct MHD_Daemon;

namespace tally::daemon {

/// Serves /metrics, /livez and /readyz over HTTP on a thread of its own, so that it answers when nothing else does.
/// No answer waits for the database.
class Endpoint {
public:
    /// Throws if the address cannot be had.
    explicit Endpoint(const common::ListenAddress& address);
    Endpoint(const Endpoint&) = delete;
    Endpoint& operator=(const Endpoint&) = delete;
    ~Endpoint();

private:
    MHD_Daemon* server_;
};

}  // namespace tally::daemon
