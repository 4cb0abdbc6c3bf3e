#include "common/config/database_login.hpp"

#include <fmt/core.h>

#include <mutex>

#include "base/os/subprocess.hpp"
#include "base/text.hpp"
#include "common/config/values.hpp"

namespace tally::common {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds script_time_limit{10};
constexpr unsigned error_access_denied = 1045;

/// The password that `StoragePassScript` prints, kept for `token_duration`.
class ScriptedPassword {
public:
    explicit ScriptedPassword(const Config& config)
        : command_{{config.storage_pass_script},
                   {"SLURM_STORAGE_HOSTNAME=" + config.storage_host, "SLURM_STORAGE_USER=" + config.storage_user,
                    fmt::format("SLURM_STORAGE_PORT={}", config.storage_port)},
                   script_time_limit},
          lifetime_(
              config::parse_number(list_option(config.storage_parameters, "token_duration").value_or("300"), no_val)) {}

    std::string get() {
        const std::scoped_lock lock(mutex_);
        if (token_ && Clock::now() < expiry_) return *token_;
        try {
            token_ = token_in(os::run(command_));
            expiry_ = Clock::now() + lifetime_;
        } catch (const std::runtime_error& error) {
            if (!token_)
                throw storage::DbError(error_access_denied, fmt::format("StoragePassScript: {}", error.what()));
            log::warning("StoragePassScript: {}; trying its last token", error.what());
        }
        return *token_;
    }

private:
    static std::string token_in(std::string_view output) {
        constexpr std::string_view label = "TOKEN=";
        for (std::string_view line : split(output, '\n')) {
            if (line.ends_with('\r')) line.remove_suffix(1);
            if (line.starts_with(label)) return std::string(line.substr(label.size()));
        }
        throw std::runtime_error("it printed no line that begins with TOKEN=");
    }

    const os::Command command_;
    const std::chrono::seconds lifetime_;
    std::mutex mutex_;
    Text token_;
    Clock::time_point expiry_;
};

}  // namespace

storage::Login database_login(const Config& config) {
    const auto parameter = [&](std::string_view name) {
        return list_option(config.storage_parameters, name).value_or("");
    };
    storage::Login login{
        .host = config.storage_host,
        .backup_host = config.storage_backup_host,
        .port = config.storage_port,
        .user = config.storage_user,
        .password = [password = config.storage_pass] { return password; },
        .database = config.storage_loc,
        .ssl_ca = parameter("SSL_CA"),
        .ssl_capath = parameter("SSL_CAPATH"),
        .ssl_cert = parameter("SSL_CERT"),
        .ssl_key = parameter("SSL_KEY"),
        .ssl_cipher = parameter("SSL_CIPHER"),
    };
    if (!config.storage_pass_script.empty()) {
        login.password = [script = std::make_shared<ScriptedPassword>(config)] { return script->get(); };
    }
    return login;
}

std::string explain(const storage::DbError& error, const Config& config) {
    if (error.fault() != storage::Fault::denied || config.storage_pass_hint.empty()) return error.what();
    return fmt::format("{}; {}", error.what(), config.storage_pass_hint);
}

}  // namespace tally::common
