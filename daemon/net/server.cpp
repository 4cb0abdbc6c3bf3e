#include "daemon/net/server.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <utility>  // Boost 1.74 needs it first.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/os/sockets.hpp"
#include "daemon/monitoring/health.hpp"
#include "daemon/net/client_connection.hpp"

namespace tally::daemon {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

namespace {

/// Raises the limit on open files, and fits the limits on connections into it with room left for controllers.
ConnectionLimits make_connection_limits() {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    const std::size_t third = files.rlim_cur / 3;
    const std::size_t of_users = std::min(limits::connections_of_users, third);
    return {std::min(limits::connections_unauthenticated, third),
            Quota(std::min(limits::connections_per_user, of_users * 3 / 4), of_users)};
}

std::string host_of(const tcp::endpoint& peer) {
    const asio::ip::address address = peer.address();
    if (!address.is_v6() || !address.to_v6().is_v4_mapped()) return address.to_string();
    return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).to_string();
}

}  // namespace

class Server::Network {
public:
    explicit Network(Services& services) : services_(services), dispatcher_(services) {
        listen(services.loaded.get()->config);
        accept();
        show_alive();
        thread_ = std::jthread([this] { run(); });
    }

    ~Network() { stop(); }

    void stop() {
        io_.stop();
        if (thread_.joinable()) thread_.join();
        error_code ignored;
        acceptor_.close(ignored);
    }

private:
    void listen(const common::Config& config) {
        try {
            const tcp family = config.ipv6 ? tcp::v6() : tcp::v4();
            acceptor_.open(family);
            acceptor_.set_option(tcp::acceptor::reuse_address(true));
            if (config.ipv6) acceptor_.set_option(asio::ip::v6_only(!config.ipv4));
            acceptor_.bind({family, config.dbd_port});

            acceptor_.listen();
        } catch (const boost::system::system_error& error) {
            throw std::runtime_error(
                fmt::format("cannot listen on DbdPort {}: {}", config.dbd_port, error.code().message()));
        }
    }

    void run() {
        while (!io_.stopped()) {
            try {
                io_.run();
            } catch (const std::exception& error) {
                log::error("dropped a client: {}", error.what());
            }
        }
    }

    void show_alive() {
        health::note_network_alive();
        alive_timer_.expires_after(std::chrono::seconds(1));
        alive_timer_.async_wait([this](const error_code&) { show_alive(); });
    }

    void accept() {
        acceptor_.async_accept(peer_, [this](const error_code& error, tcp::socket socket) {
            if (!error) return serve(std::move(socket));
            log::error("cannot accept a connection: {}", error.message());
            pause_.expires_after(std::chrono::milliseconds(100));
            pause_.async_wait([this](const error_code&) { accept(); });
        });
    }

    void serve(tcp::socket socket) {
        auto session = std::make_shared<Session>(++sessions_, host_of(peer_), peer_.port());
        accept();
        const auto loaded = services_.loaded.get();
        const common::Config& config = loaded->config;
        os::tune_socket(socket.native_handle(),
                        {config.keepalive_seconds, config.keepalive_interval_seconds, config.keepalive_probes});
        serve_client(dispatcher_, shared_limits_, std::move(socket), loaded->tls, std::move(session));
    }

    // Destroyed from the bottom: the workers finish while the loop can still take their replies, and the clients go
    // with the loop.
    Services& services_;
    ConnectionLimits shared_limits_ = make_connection_limits();
    asio::io_context io_{1};
    tcp::acceptor acceptor_{io_};
    asio::steady_timer pause_{io_}, alive_timer_{io_};
    tcp::endpoint peer_;
    u64 sessions_ = 0;
    Dispatcher dispatcher_;
    std::jthread thread_;
};

Server::Server(Services& services) : network_(std::make_unique<Network>(services)) {}

Server::~Server() = default;

void Server::stop() { network_->stop(); }

}  // namespace tally::daemon
