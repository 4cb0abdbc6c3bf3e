#pragma once

#include <memory>

#include "daemon/services/services.hpp"

namespace tally::daemon {

/// Serves clients on `DbdPort`, from construction to destruction. One thread does all network I/O and never blocks;
/// the dispatcher's workers do the rest.
class Server {
public:
    /// Throws if the port cannot be had.
    explicit Server(Services& services);

    /// Drops every client. It waits for the requests in progress, so cancel their database work first.
    ~Server();

    /// Stops reading and answering.
    void stop();

private:
    class Network;
    std::unique_ptr<Network> network_;
};

}  // namespace tally::daemon
