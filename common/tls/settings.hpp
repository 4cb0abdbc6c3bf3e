#pragma once

#include <chrono>
#include <filesystem>
#include <string_view>

namespace tally::common {

struct Config;

/// What `TLSType` and `TLSParameters` say, in slurmdbd.conf or in slurm.conf.
struct TlsSettings {
    bool enabled = false;
    std::filesystem::path ca_file, certificate_file, key_file;
    bool trusts_system = false;  ///< `load_system_certificates`

    /// For a connection that we open. As in Slurm, it is `MessageTimeout`.
    std::chrono::seconds handshake_time{10};
};

/// `folder` is that of the configuration file, where the certificates lie by default. Throws for an unknown type.
TlsSettings tls_settings(std::string_view type, std::string_view parameters, const std::filesystem::path& folder,
                         std::chrono::seconds handshake_time);

TlsSettings tls_settings(const Config& config);

}  // namespace tally::common
