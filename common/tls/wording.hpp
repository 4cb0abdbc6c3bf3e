#pragma once

#include <openssl/types.h>

#include <string>

/// OpenSSL's errors and certificates in words, for this folder's messages.
namespace tally::common {

/// The first of the errors that OpenSSL has noted for this thread. It forgets them all.
std::string take_openssl_error();

/// Such as `the certificate "CN=dbd" (issued by "CN=ca", valid until 2027-01-31T12:00:00)`.
std::string describe_certificate(const X509* certificate);

/// Which certificate of a chain has failed the check, and why.
std::string describe_failed_check(X509_STORE_CTX* check);

}  // namespace tally::common
