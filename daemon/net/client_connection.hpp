#pragma once

#include <list>
#include <utility>  // Boost 1.74 needs it first.

#include <boost/asio/ip/tcp.hpp>

#include "common/tls/context.hpp"
#include "daemon/net/quota.hpp"
#include "daemon/requests/dispatcher.hpp"

namespace tally::daemon {

class ClientConnection;

/// The limits that count over all connections. Only the network thread uses them.
struct ConnectionLimits {
    std::size_t unauthenticated_max;
    Quota connections;
    Quota frame_bytes{limits::frame_bytes_in_flight_per_user, limits::frame_bytes_in_flight};
    std::list<ClientConnection*> unauthenticated = {};  ///< Not authenticated yet, oldest first.
};

/// Serves a connection until it ends. For the network thread.
void serve_client(Dispatcher& dispatcher, ConnectionLimits& shared_limits, boost::asio::ip::tcp::socket socket,
                  const common::TlsContext& tls, std::shared_ptr<Session> session);

}  // namespace tally::daemon
