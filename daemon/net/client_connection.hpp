#pragma once

#include <list>
#include <utility>  // Boost 1.74 needs it first.

#include <boost/asio/ip/tcp.hpp>

#include "daemon/net/quota.hpp"
#include "daemon/requests/dispatcher.hpp"

namespace tally::daemon {

class ClientConnection;

/// What clients have in common. For the network thread alone.
struct ConnectionLimits {
    std::size_t unauthenticated_max;
    Quota connections;
    Quota frame_bytes{limits::frame_bytes_in_flight_per_user, limits::frame_bytes_in_flight};
    std::list<ClientConnection*> unauthenticated = {};  ///< Not authenticated yet, oldest first.
    Dispatcher* dispatcher = nullptr;
    std::atomic<bool> stopping = false;  ///< For any thread.
};

/// Serves a connection until it ends. For the network thread.
void serve_client(ConnectionLimits& shared_limits, boost::asio::ip::tcp::socket socket,
                  std::shared_ptr<Session> session);

}  // namespace tally::daemon
