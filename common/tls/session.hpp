#pragma once

#include <span>

#include "common/tls/context.hpp"

namespace tally::common {

/// What a call of TlsSession has done.
struct TlsStep {
    /// After `needs_read` or `needs_write`, wait for the socket, and repeat the call with the same bytes.
    enum class State { done, needs_read, needs_write, closed, failed };

    State state = State::done;
    std::size_t bytes = 0;
    std::string failure;  ///< If it has failed. It calls the peer "it".
};

/// TLS on one non-blocking socket, which the caller owns and waits for. One thread at a time may use it.
class TlsSession {
public:
    enum class Role { client, server };

    TlsSession(const TlsContext& context, int socket, Role role);
    TlsSession(const TlsSession&) = delete;
    TlsSession& operator=(const TlsSession&) = delete;

    /// A client announces its close. A server does not, for the reason that it sends no session tickets.
    ~TlsSession();

    /// To be repeated until it is done, before any of the following.
    TlsStep handshake();

    /// Takes one record at most, which is 16 KiB.
    TlsStep read(std::span<char> into);

    /// Stops once it has sent `write_bytes`, so that other connections get their turn.
    static constexpr std::size_t write_bytes = 64 << 10;
    TlsStep write(std::string_view bytes);

    /// Done if there is something to read.
    TlsStep peek();

    /// Whether bytes have left the socket that `read` has yet to return.
    bool has_unread() const;

    /// For a server whose client has broken off or fallen silent: the likely cause, to be appended to a message.
    /// Slurm sends no alert when it refuses a certificate. Empty unless a handshake is under way.
    std::string handshake_hint() const;

private:
    TlsStep run(const auto& call);
    bool peer_has_spoken() const;

    int socket_;
    Role role_;
    std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
    bool established_ = false;
    bool broken_ = false;
    std::string refused_certificate_;
};

/// Whether a client's first four bytes, read as the length of a frame, are in fact the start of a TLS handshake.
constexpr bool begins_tls(std::size_t length) { return length >> 16 == 0x1603; }

}  // namespace tally::common
