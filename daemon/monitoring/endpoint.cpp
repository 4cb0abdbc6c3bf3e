#include "daemon/monitoring/endpoint.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <microhttpd.h>
#include <netdb.h>

#include <memory>

#include "base/os/descriptor.hpp"
#include "base/os/sockets.hpp"
#include "daemon/limits.hpp"
#include "daemon/monitoring/health.hpp"
#include "daemon/monitoring/metrics.hpp"

namespace tally::daemon {
namespace {

struct Page {
    unsigned status;
    std::string text;
};

Page page_of(const health::Verdict& verdict) {
    return {verdict.good ? unsigned{MHD_HTTP_OK} : MHD_HTTP_SERVICE_UNAVAILABLE, verdict.reason + '\n'};
}

Page page_at(std::string_view method, std::string_view path) {
    if (method != "GET" && method != "HEAD") return {MHD_HTTP_METHOD_NOT_ALLOWED, "use GET\n"};
    if (path == "/metrics") return {MHD_HTTP_OK, metrics::render()};
    if (path == "/livez") return page_of(health::liveness());
    if (path == "/readyz") return page_of(health::readiness());
    return {MHD_HTTP_NOT_FOUND, "there are /metrics, /livez and /readyz\n"};
}

MHD_Result respond(void*, MHD_Connection* connection, const char* path, const char* method, const char*, const char*,
                   std::size_t*, void**) noexcept {
    Page page = page_at(method, path);
    MHD_Response* response = MHD_create_response_from_buffer(page.text.size(), page.text.data(), MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    const MHD_Result queued = MHD_queue_response(connection, page.status, response);
    MHD_destroy_response(response);
    return queued;
}

/// The library could do this, but would not say why it failed.
os::Descriptor listen_at(const common::ListenAddress& address) {
    const std::string failure = fmt::format("cannot listen on MetricsListen {} port {}", address.host, address.port);
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error = ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found))
        throw std::runtime_error(fmt::format("{}: {}", failure, ::gai_strerror(error)));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);
    os::Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (socket) os::set_option(socket.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    if (!socket || ::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
        ::listen(socket.get(), SOMAXCONN) != 0)
        os::throw_errno(failure);
    return socket;
}

MHD_Daemon* start_http(os::Descriptor socket) {
    MHD_Daemon* server = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, nullptr, nullptr, respond, nullptr,  //
        MHD_OPTION_LISTEN_SOCKET, ::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0),                //
        MHD_OPTION_CONNECTION_LIMIT, limits::metrics_connections,                           //
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, limits::metrics_connections / 4,                //
        MHD_OPTION_CONNECTION_TIMEOUT, static_cast<unsigned>(limits::handshake_time.count()), MHD_OPTION_END);
    if (!server) throw std::runtime_error("cannot start the HTTP server for MetricsListen");
    return server;
}

}  // namespace

Endpoint::Endpoint(const common::ListenAddress& address) : server_(start_http(listen_at(address))) {}

Endpoint::~Endpoint() { MHD_stop_daemon(server_); }

}  // namespace tally::daemon
