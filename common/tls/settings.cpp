#include "common/tls/settings.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "common/config/config.hpp"

namespace tally::common {

TlsSettings tls_settings(std::string_view type, std::string_view parameters, const std::filesystem::path& folder,
                         std::chrono::seconds handshake_time) {
    const std::string plugin = lower_case(type.substr(type.find('/') + 1));
    if (plugin != "s2n" && plugin != "none") throw std::runtime_error(fmt::format("TLSType={} is not supported", type));
    const auto file = [&](std::string_view name, const char* usual) {
        const std::string given = list_option(parameters, name).value_or("");
        return folder / (given.empty() ? usual : given);
    };
    return {.enabled = plugin == "s2n",
            .ca_file = file("ca_cert_file", "ca_cert.pem"),
            .certificate_file = file("dbd_cert_file", "dbd_cert.pem"),
            .key_file = file("dbd_cert_key_file", "dbd_cert_key.pem"),
            .trusts_system = list_option(parameters, "load_system_certificates").has_value(),
            .handshake_time = handshake_time};
}

TlsSettings tls_settings(const Config& config) {
    return tls_settings(config.tls_type, config.tls_parameters, config.path.parent_path(),
                        std::chrono::seconds(config.message_timeout_seconds));
}

}  // namespace tally::common
