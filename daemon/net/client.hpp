#pragma once

#include <list>
#include <utility>  // Boost 1.74 needs it first.

#include <boost/asio/ip/tcp.hpp>

#include "daemon/dispatcher.hpp"
#include "daemon/net/quota.hpp"

namespace tally::daemon {

class Client;

/// What clients have in common. For the network thread alone.
struct Commons {
    std::size_t strangers_max;
    Quota connections;
    Quota frame_bytes{limits::frame_bytes_in_flight_per_user, limits::frame_bytes_in_flight};
    std::list<Client*> strangers = {};  ///< Not authenticated yet, oldest first.
    Dispatcher* dispatcher = nullptr;
    std::atomic<bool> stopping = false;  ///< For any thread.
};

/// Serves a connection until it ends. For the network thread.
void serve_client(Commons& commons, boost::asio::ip::tcp::socket socket, std::shared_ptr<Session> session);

}  // namespace tally::daemon
