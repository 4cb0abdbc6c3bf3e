#include "common/tls/wording.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/x509.h>

#include <array>
#include <ctime>

#include "base/calendar.hpp"

namespace tally::common {
namespace {

std::string name_text(const X509_NAME* name) {
    std::array<char, 256> text{};
    ::X509_NAME_oneline(name, text.data(), text.size());  // It escapes what cannot be printed.
    return text.data() + (text.front() == '/');
}

std::string time_text(const ASN1_TIME* time) {
    std::tm parts{};
    return ::ASN1_TIME_to_tm(time, &parts) ? calendar::format_time(::timegm(&parts)) : "an unreadable date";
}

}  // namespace

std::string take_openssl_error() {
    const char* reason = ::ERR_reason_error_string(::ERR_peek_error());
    ::ERR_clear_error();
    return reason ? reason : "OpenSSL gives no reason";
}

std::string describe_certificate(const X509* certificate) {
    return fmt::format(R"(the certificate "{}" (issued by "{}", valid until {}))",
                       name_text(::X509_get_subject_name(certificate)), name_text(::X509_get_issuer_name(certificate)),
                       time_text(::X509_get0_notAfter(certificate)));
}

std::string describe_failed_check(X509_STORE_CTX* check) {
    const X509* at_fault = ::X509_STORE_CTX_get_current_cert(check);
    const std::string name = at_fault ? describe_certificate(at_fault) : "the certificate";
    const int error = ::X509_STORE_CTX_get_error(check);
    if (error == X509_V_ERR_CERT_HAS_EXPIRED) return name + " has expired";
    if (error == X509_V_ERR_CERT_NOT_YET_VALID) return name + " is not valid yet";
    return fmt::format("{} is not trusted by ca_cert_file: {}", name, ::X509_verify_cert_error_string(error));
}

}  // namespace tally::common
