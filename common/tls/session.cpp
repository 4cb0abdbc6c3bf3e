#include "common/tls/session.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>

#include "common/tls/wording.hpp"

namespace tally::common {
namespace {

using State = TlsStep::State;

/// Slurm 26.05 gives up on a message if it wakes to find only part of a record, as it does on a link that is slower
/// than it reads. So we make each record fit one TCP segment, with room for its framing and for TCP's options.
void fit_records_to_segments(SSL* ssl, int socket) {
    constexpr int room = 128, record_bytes_min = 512;
    int segment = 0;
    socklen_t size = sizeof segment;
    if (::getsockopt(socket, IPPROTO_TCP, TCP_MAXSEG, &segment, &size) != 0) return;
    SSL_set_max_send_fragment(ssl, std::clamp(segment - room, record_bytes_min, SSL3_RT_MAX_PLAIN_LENGTH));
}

/// OpenSSL's own way to write to a socket raises SIGPIPE, which would end tallyctl without a word. It also lets the
/// kernel join records and cut them elsewhere, which MSG_EOR prevents.
const BIO_METHOD* socket_writer() {
    static const BIO_METHOD* const method = [] {
        BIO_METHOD* made = ::BIO_meth_new(::BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "send");
        ::BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long { return command == BIO_CTRL_FLUSH; });
        ::BIO_meth_set_write(made, [](BIO* writer, const char* bytes, int size) {
            const int socket = *static_cast<const int*>(::BIO_get_data(writer));
            const ssize_t sent = ::send(socket, bytes, static_cast<std::size_t>(size), MSG_NOSIGNAL | MSG_EOR);
            BIO_clear_retry_flags(writer);
            if (sent < 0 && (errno == EAGAIN || errno == EINTR)) BIO_set_retry_write(writer);
            return static_cast<int>(sent);
        });
        return made;
    }();
    return method;
}

/// Keeps OpenSSL's verdict. Only here can the certificate at fault still be seen.
int note_refused_certificate(int accepted, X509_STORE_CTX* check) {
    const auto* ssl = static_cast<SSL*>(::X509_STORE_CTX_get_ex_data(check, ::SSL_get_ex_data_X509_STORE_CTX_idx()));
    if (!accepted) *static_cast<std::string*>(SSL_get_app_data(ssl)) = describe_failed_check(check);
    return accepted;
}

}  // namespace

TlsSession::TlsSession(const TlsContext& context, int socket, Role role)
    : socket_(socket), role_(role), ssl_(::SSL_new(context.handle()), ::SSL_free) {
    SSL* const ssl = ssl_.get();
    BIO* const writer = ssl && ::SSL_set_rfd(ssl, socket) ? ::BIO_new(socket_writer()) : nullptr;
    if (!writer) throw std::runtime_error("cannot set up TLS: " + take_openssl_error());
    ::BIO_set_data(writer, &socket_);
    ::BIO_set_init(writer, 1);
    ::SSL_set0_wbio(ssl, writer);
    SSL_set_mode(ssl, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    // As in slurmdbd, a client need not have a certificate, but one that it shows must be good.
    ::SSL_set_verify(ssl, SSL_VERIFY_PEER, note_refused_certificate);
    SSL_set_app_data(ssl, &refused_certificate_);
    role == Role::server ? ::SSL_set_accept_state(ssl) : ::SSL_set_connect_state(ssl);
}

TlsSession::~TlsSession() {
    if (role_ == Role::client && established_ && !broken_) ::SSL_shutdown(ssl_.get());
    ::ERR_clear_error();
}

/// `call` is one of OpenSSL's, and sets the number of bytes.
TlsStep TlsSession::run(const auto& call) {
    if (broken_) return {State::closed};
    ::ERR_clear_error();
    errno = 0;
    std::size_t bytes = 0;
    const int result = call(&bytes);
    if (result == 1) return {State::done, bytes};
    const int error = ::SSL_get_error(ssl_.get(), result);
    if (error == SSL_ERROR_WANT_READ) return {State::needs_read};
    if (error == SSL_ERROR_WANT_WRITE) return {State::needs_write};
    if (error == SSL_ERROR_ZERO_RETURN) return {State::closed};
    broken_ = true;
    if (error == SSL_ERROR_SYSCALL) return {State::closed};
    if (!refused_certificate_.empty()) return {State::failed, 0, refused_certificate_};
    const int reason = ERR_GET_REASON(::ERR_peek_error());
    if (!established_ && reason == SSL_R_WRONG_VERSION_NUMBER)
        return {State::failed, 0, "it speaks plain text, but our TLSType is tls/s2n"};
    const bool is_alert = reason >= SSL_AD_REASON_OFFSET && reason <= SSL_AD_REASON_OFFSET + 0xff;
    if (is_alert) return {State::failed, 0, fmt::format("it sent \"{}\"{}", take_openssl_error(), handshake_hint())};
    return {State::failed, 0, "TLS has failed: " + take_openssl_error()};
}

TlsStep TlsSession::handshake() {
    TlsStep step = run([&](std::size_t*) { return ::SSL_do_handshake(ssl_.get()); });
    established_ = step.state == State::done;
    if (established_) fit_records_to_segments(ssl_.get(), socket_);
    const bool only_probed = role_ == Role::server && !peer_has_spoken();
    if (step.state != State::closed || only_probed) return step;
    return {State::failed, 0, "it hung up in the TLS handshake" + handshake_hint()};
}

TlsStep TlsSession::read(std::span<char> into) {
    return run([&](std::size_t* bytes) { return ::SSL_read_ex(ssl_.get(), into.data(), into.size(), bytes); });
}

TlsStep TlsSession::write(std::string_view bytes) {
    std::size_t written = 0;
    while (written < std::min(bytes.size(), write_bytes)) {
        const std::string_view rest = bytes.substr(written);
        TlsStep step =
            run([&](std::size_t* sent) { return ::SSL_write_ex(ssl_.get(), rest.data(), rest.size(), sent); });
        if (step.state == State::needs_write && written > 0) break;
        if (step.state != State::done) return step;
        written += step.bytes;
    }
    return {State::done, written};
}

TlsStep TlsSession::peek() {
    char byte = 0;
    return run([&](std::size_t* bytes) { return ::SSL_peek_ex(ssl_.get(), &byte, 1, bytes); });
}

bool TlsSession::has_unread() const { return ::SSL_pending(ssl_.get()) > 0; }

bool TlsSession::peer_has_spoken() const { return ::BIO_number_read(::SSL_get_rbio(ssl_.get())) > 0; }

std::string TlsSession::handshake_hint() const {
    if (role_ != Role::server || !peer_has_spoken() || established_) return {};
    return "; it may have refused " + describe_certificate(::SSL_CTX_get0_certificate(::SSL_get_SSL_CTX(ssl_.get())));
}

}  // namespace tally::common
