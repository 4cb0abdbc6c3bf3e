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
                   {"SLURM_STORAGE_HOSTNAME=" +
                        config.storage_host.substr(equal_ignoring_case(config.storage_host.substr(0, 5), "unix:") ? 5
                                                                                                                  : 0),
                    "SLURM_STORAGE_USER=" + config.storage_user,
                    fmt::format("SLURM_STORAGE_PORT={}", config.storage_port)},
                   script_time_limit,
                   os::Command::Errors::with_output},
          lifetime_(
              config::parse_number(list_option(config.storage_parameters, "token_duration").value_or("300"), no_val)),
          token_(config.storage_pass.empty() ? Text() : config.storage_pass) {}

    std::string get() {
        const std::scoped_lock lock(mutex_);
        if (token_ && Clock::now() < expiry_) return *token_;
        try {
            token_ = token_in(os::run(command_));
            expiry_ = Clock::now() + lifetime_;
        } catch (const std::runtime_error& error) {
            if (!token_)
                throw storage::DbError(error_access_denied, fmt::format("StoragePassScript: {}", error.what()));
            log::warning("StoragePassScript: {}; trying the last password", error.what());
        }
        return *token_;
    }

    /// After a refused login. It runs the script once a second at most, however many connections are refused.
    bool renew() {
        std::unique_lock lock(mutex_);
        if (!token_ || Clock::now() - renewed_ < std::chrono::seconds(1)) return false;
        const std::string refused = *token_;
        expiry_ = {};
        lock.unlock();
        const bool changed = get() != refused;
        lock.lock();
        renewed_ = Clock::now();
        return changed;
    }

private:
    static std::string token_in(std::string_view output) {
        constexpr std::string_view label = "TOKEN=";
        const std::size_t at = output.find(label);
        const std::string_view token =
            at == output.npos ? "" : trim(split(trim(output.substr(at + label.size())), '\n').front());
        if (token.empty()) throw std::runtime_error("it printed no TOKEN= with a token after it");
        return std::string(token);
    }

    const os::Command command_;
    const std::chrono::seconds lifetime_;
    std::mutex mutex_;
    Text token_;
    Clock::time_point expiry_, renewed_;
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
    if (!config.storage_parameters.empty()) login.tls = storage::Tls::if_offered;  // As in slurmdbd, whatever they are.
    if (!login.ssl_cert.empty() || !login.ssl_cipher.empty()) login.tls = storage::Tls::required;
    if (!login.ssl_ca.empty() || !login.ssl_capath.empty()) login.tls = storage::Tls::verified;
    login.character_set = config.storage_charset;
    login.binds_arrays = config.storage_array_binding;
    login.read_only = config.read_only;
    // A server that looks our address up may greet late. With a backup host it is better to turn to that.
    if (config.storage_backup_host.empty()) login.connect_timeout = std::chrono::seconds(30);
    if (!config.storage_pass_script.empty()) {
        const auto script = std::make_shared<ScriptedPassword>(config);
        login.password = [script] { return script->get(); };
        login.renew_password = [script] { return script->renew(); };
    }
    return login;
}

std::string explain(const storage::DbError& error, const Config& config) {
    if (error.fault() != storage::Fault::denied || config.storage_pass_hint.empty()) return error.what();
    return fmt::format("{}; {}", error.what(), config.storage_pass_hint);
}

}  // namespace tally::common
