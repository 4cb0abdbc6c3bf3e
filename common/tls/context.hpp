#pragma once

#include <openssl/types.h>

#include <memory>
#include <vector>

#include "base/types.hpp"
#include "common/tls/settings.hpp"

namespace tally::common {

/// The certificates and rules that all TLS connections share, in both directions. Any thread may use it.
class TlsContext {
public:
    /// Plain text.
    TlsContext() = default;

    /// With the authority's certificate alone, as Slurm's commands have it. Throws, naming the file and the cause.
    static TlsContext for_client(const TlsSettings& settings);

    /// With the daemon's certificate and key too. Throws likewise.
    static TlsContext for_daemon(const TlsSettings& settings);

    bool enabled() const { return handle_ != nullptr; }
    SSL_CTX* handle() const { return handle_.get(); }
    const TlsSettings& settings() const { return settings_; }

    /// The daemon's certificate, as a peer with our `ca_cert_file` sees it now. Each sentence names the file.
    struct Review {
        std::string description;
        Text refusal;
        std::vector<std::string> expiring;  ///< Those of the chain that have less than 30 days left.
    };

    /// Only for an enabled context of the daemon. slurmdbd starts with a certificate that peers refuse, so we do too.
    Review review_own_certificate() const;

private:
    TlsSettings settings_;
    std::shared_ptr<SSL_CTX> handle_;
};

}  // namespace tally::common
