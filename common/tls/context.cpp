#include "common/tls/context.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/stat.h>

#include "base/calendar.hpp"
#include "base/os/descriptor.hpp"
#include "common/tls/wording.hpp"

namespace tally::common {
namespace {

constexpr Time expiry_notice_days = 30;

enum class Holds { certificate, key };

/// Has `load` read the file, if its mode is one that slurmdbd takes.
void load_pem(std::string_view setting, const std::filesystem::path& path, Holds holds, const auto& load) {
    const std::string name = fmt::format("{} {}", setting, path.string());
    const os::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0) os::throw_errno("cannot read " + name);
    const bool is_key = holds == Holds::key;
    if (status.st_mode & (is_key ? S_IROTH | S_IWOTH : S_IWOTH)) {
        throw std::runtime_error(fmt::format("{} has mode {:o}; other users must not be able to {} it", name,
                                             status.st_mode & 0777, is_key ? "read or write" : "write"));
    }
    ::ERR_clear_error();
    if (load(path.c_str()) == 1) return;
    throw std::runtime_error(fmt::format("{} holds no usable {} in PEM format: {}", name,
                                         is_key ? "key without a passphrase" : "certificate", take_openssl_error()));
}

/// What it takes to work with every peer that works with slurmdbd.
void follow_slurm(SSL_CTX* context) {
    // Before each request, Slurm tests its connection by reading a byte past TLS. That would break a session ticket,
    // and anything else that we send unasked.
    ::SSL_CTX_set_num_tickets(context, 0);
    ::SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    // Slurm does not always announce a close. A frame has a length, so one that is cut short is noticed anyway.
    ::SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);

    // Slurm checks the chain, but not the host's name or the size of a key. The chain may end at any certificate of
    // ca_cert_file, and one certificate serves in both directions.
    ::SSL_CTX_set_security_level(context, 1);
    ::X509_VERIFY_PARAM_set_flags(::SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    ::SSL_CTX_set_purpose(context, X509_PURPOSE_ANY);
}

/// The portable packages bring an OpenSSL that does not know where this system keeps them, so we name the usual files.
void trust_system_certificates(SSL_CTX* context) {
    ::SSL_CTX_set_default_verify_paths(context);
    for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"})
        ::SSL_CTX_load_verify_file(context, bundle);
    ::ERR_clear_error();
}

}  // namespace

TlsContext TlsContext::for_client(const TlsSettings& settings) {
    TlsContext made;
    if (!settings.enabled) return made;
    made.settings_ = settings;
    made.handle_.reset(::SSL_CTX_new(::TLS_method()), ::SSL_CTX_free);
    SSL_CTX* const context = made.handle();
    if (!context) throw std::runtime_error("cannot set up TLS: " + take_openssl_error());
    follow_slurm(context);
    load_pem("ca_cert_file", settings.ca_file, Holds::certificate,
             [&](const char* path) { return ::SSL_CTX_load_verify_file(context, path); });
    if (settings.trusts_system) trust_system_certificates(context);
    return made;
}

TlsContext TlsContext::for_daemon(const TlsSettings& settings) {
    TlsContext made = for_client(settings);
    if (!made.enabled()) return made;
    SSL_CTX* const context = made.handle();
    ::SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });  // Or it asks the terminal.
    load_pem("dbd_cert_key_file", settings.key_file, Holds::key,
             [&](const char* path) { return ::SSL_CTX_use_PrivateKey_file(context, path, SSL_FILETYPE_PEM); });
    load_pem("dbd_cert_file", settings.certificate_file, Holds::certificate,
             [&](const char* path) { return ::SSL_CTX_use_certificate_chain_file(context, path); });
    if (::SSL_CTX_check_private_key(context) != 1) {
        ::ERR_clear_error();
        throw std::runtime_error(fmt::format("dbd_cert_key_file {} does not match {} in {}", settings.key_file.string(),
                                             describe_certificate(::SSL_CTX_get0_certificate(context)),
                                             settings.certificate_file.string()));
    }
    return made;
}

TlsContext::Review TlsContext::review_own_certificate() const {
    X509* const own = ::SSL_CTX_get0_certificate(handle());
    STACK_OF(X509)* intermediates = nullptr;
    SSL_CTX_get0_chain_certs(handle(), &intermediates);
    const std::unique_ptr<X509_STORE_CTX, decltype(&::X509_STORE_CTX_free)> check(::X509_STORE_CTX_new(),
                                                                                  ::X509_STORE_CTX_free);
    if (!check || !::X509_STORE_CTX_init(check.get(), ::SSL_CTX_get_cert_store(handle()), own, intermediates))
        throw std::runtime_error("cannot check dbd_cert_file: " + take_openssl_error());
    ::X509_VERIFY_PARAM_set1(::X509_STORE_CTX_get0_param(check.get()), ::SSL_CTX_get0_param(handle()));

    const std::string file = fmt::format("dbd_cert_file {}", settings_.certificate_file.string());
    Review review{.description = fmt::format("{} holds {}", file, describe_certificate(own))};
    if (::X509_verify_cert(check.get()) != 1) {
        review.refusal = fmt::format("peers will refuse {}: {}", file, describe_failed_check(check.get()));
        ::ERR_clear_error();
        return review;
    }
    const STACK_OF(X509)* chain = ::X509_STORE_CTX_get0_chain(check.get());
    const Time soon = calendar::now() + expiry_notice_days * 86'400;
    for (int i = 0; i < sk_X509_num(chain); ++i) {
        const X509* link = sk_X509_value(chain, i);
        if (::ASN1_TIME_cmp_time_t(::X509_get0_notAfter(link), soon) > 0) continue;
        review.expiring.push_back(fmt::format("{} {} {}, which expires within {} days", file,
                                              i == 0 ? "holds" : "depends on", describe_certificate(link),
                                              expiry_notice_days));
    }
    return review;
}

}  // namespace tally::common
