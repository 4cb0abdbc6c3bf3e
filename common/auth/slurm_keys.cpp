#include "common/auth/slurm_keys.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/calendar.hpp"
#include "base/os/sockets.hpp"
#include "base/text.hpp"
#include "common/auth/token.hpp"
#include "common/config/config.hpp"
#include "protocol/wire.hpp"

namespace tally::common {
namespace {

using nlohmann::json;

constexpr Time default_lifetime = 60;
constexpr std::size_t key_bytes_min = 16;
constexpr u32 any_reader = infinite;

[[noreturn]] void refuse_token(std::string_view why) {
    throw protocol::Error(protocol::Code::authentication, fmt::format("auth/slurm: {}", why));
}

std::string key_path(const char* variable, const std::filesystem::path& usual) {
    const char* given = std::getenv(variable);
    return given ? given : usual.string();
}

Time lifetime_in(std::string_view auth_info) {
    const u64 seconds = parse_integer<u32>(list_option(auth_info, "ttl").value_or("")).value_or(0);
    return seconds ? static_cast<Time>(seconds) : default_lifetime;
}

std::string short_host_name() {
    const std::string whole = os::host_name();
    return whole.substr(0, whole.find('.'));
}

}  // namespace

SlurmKeys::SlurmKeys(const std::filesystem::path& folder, std::string_view auth_info)
    : lifetime_(lifetime_in(auth_info)), names_from_tokens_(list_option(auth_info, "use_client_ids")) {
    const std::string key_set = key_path("SLURM_SACK_JWKS", folder / "slurm.jwks");
    if (::access(key_set.c_str(), F_OK) == 0) {
        read_key_set(key_set);
    } else {
        keys_.push_back({.secret = read_key_file(key_path("SLURM_SACK_KEY", folder / "slurm.key"), Secrecy::secret)});
    }
}

void SlurmKeys::read_key_set(const std::string& path) {
    const json set = json::parse(read_key_file(path, Secrecy::secret), nullptr, false);
    const auto require = [&](bool holds, std::string_view rule) {
        if (!holds) throw std::runtime_error(fmt::format("{}: {}", path, rule));
    };
    bool has_default = false;
    for (const json& entry : json_member(set, "keys")) {
        const auto says = [&](std::string_view name, std::string_view word) {
            return equal_ignoring_case(text_member(entry, name).value_or(""), word);
        };
        Key key{text_member(entry, "kid"), from_base64url(text_member(entry, "k").value_or(""))};
        require(key.id && std::ranges::count(keys_, key.id, &Key::id) == 0, "each key needs a kid of its own");
        require(says("kty", "oct") && says("alg", "HS256"), "each key needs kty oct and alg HS256");
        require(key.secret.size() >= key_bytes_min, "each k must be at least 16 bytes, in base64");
        const json& expiry = json_member(entry, "exp");
        require(expiry.is_null() || expiry.is_number_integer(), "exp must be a number of seconds");
        if (!expiry.is_null()) key.expiry = expiry.get<Time>();
        const bool is_default = says("use", "default");
        require(!is_default || !std::exchange(has_default, true), "only one key can be the default");
        keys_.insert(is_default ? keys_.begin() : keys_.end(), std::move(key));
    }
    require(!keys_.empty(), "it is not a JSON key set");
}

const SlurmKeys::Key& SlurmKeys::key_for(const std::string& token) const {
    const Text id = text_member(token_header(token), "kid");
    const auto key = id && keys_.front().id ? std::ranges::find(keys_, id, &Key::id) : keys_.begin();
    if (key == keys_.end()) refuse_token("the token's key is not in slurm.jwks");
    if (key->expiry && key->expiry < calendar::now()) refuse_token(fmt::format("the key {} has expired", *key->id));
    return *key;
}

SlurmKeys::Contents SlurmKeys::verify(const std::string& token) const {
    const json claims = verified_claims(token, Algorithm::hs256, key_for(token).secret);
    if (claims.is_null()) refuse_token("the signature does not match; check that both hosts have the same key");
    const json& expiry = json_member(claims, "exp");
    if (!expiry.is_number_integer() || expiry.get<Time>() < calendar::now())
        refuse_token("the token has expired; check that the clocks agree");
    const json& reader = json_member(claims, "ruid");
    if (reader != any_reader && reader != ::getuid()) refuse_token("the token is meant for another user");
    // The same key signs job credentials, which prove nothing about their bearer.
    const Text context = text_member(claims, "context");
    const auto uid = id_member(claims, "uid"), gid = id_member(claims, "gid");
    if ((context != "auth" && context != "sack") || !uid || !gid)
        refuse_token("the token is not one of authentication");
    const Text name = names_from_tokens_ ? text_member(json_member(claims, "id"), "name") : std::nullopt;
    return {{*uid, name}, *gid, from_base64url(text_member(claims, "payload").value_or(""))};
}

std::string SlurmKeys::sign(const std::string& payload) const {
    const Time now = calendar::now();
    const json claims{{"iat", now},         {"exp", now + lifetime_},    {"ver", u16{protocol::newest_version}},
                      {"ruid", any_reader}, {"context", "auth"},         {"uid", ::getuid()},
                      {"gid", ::getgid()},  {"host", short_host_name()}, {"payload", to_base64(payload)}};
    return signed_token(claims, keys_.front().secret, keys_.front().id);
}

}  // namespace tally::common
