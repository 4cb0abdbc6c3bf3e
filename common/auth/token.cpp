#include "common/auth/token.hpp"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>
#include <sys/stat.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/os/descriptor.hpp"

namespace tally::common {
namespace {

using nlohmann::json;

template <class T, class Result>
auto own(T* pointer, Result (*release)(T*)) {
    return std::unique_ptr<T, Result (*)(T*)>(pointer, release);
}

const unsigned char* bytes_of(const std::string& text) { return reinterpret_cast<const unsigned char*>(text.data()); }

/// Deep nesting would cost stack when the value is copied.
json parse_object(std::string_view text) {
    constexpr int depth_max = 16;
    const auto shallow = [](int depth, json::parse_event_t, json&) { return depth <= depth_max; };
    json parsed = json::parse(text, shallow, false);
    return parsed.is_object() ? parsed : json();
}

std::string to_base64url(const std::string& bytes) {
    std::string text = to_base64(bytes);
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
    std::erase(text, '=');
    return text;
}

std::string hmac_sha256(const std::string& text, const std::string& key) {
    std::string digest(32, '\0');
    auto* const out = reinterpret_cast<unsigned char*>(digest.data());
    if (!HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(text), text.size(), out, nullptr))
        throw std::runtime_error("OpenSSL cannot compute HMAC-SHA256");
    return digest;
}

bool is_hs256_signature(const std::string& signature, const std::string& text, const std::string& key) {
    const std::string right = hmac_sha256(text, key);
    return signature.size() == right.size() && CRYPTO_memcmp(signature.data(), right.data(), right.size()) == 0;
}

bool is_rs256_signature(const std::string& signature, const std::string& text, const std::string& pem) {
    const auto memory = own(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
    const auto key = own(PEM_read_bio_PUBKEY(memory.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
    const auto context = own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const bool good =
        key && context && EVP_PKEY_is_a(key.get(), "RSA") == 1 &&
        EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
        EVP_DigestVerify(context.get(), bytes_of(signature), signature.size(), bytes_of(text), text.size()) == 1;
    ERR_clear_error();  // This thread's next TLS call would take a leftover error for its own.
    return good;
}

}  // namespace

json token_header(const std::string& token) { return parse_object(from_base64url(token.substr(0, token.find('.')))); }

json verified_claims(const std::string& token, Algorithm algorithm, const std::string& key) {
    if (key.empty() || std::ranges::count(token, '.') != 2) return {};
    const bool is_shared = algorithm == Algorithm::hs256;
    // The caller chooses the algorithm. A header that chose could pass a public key off as a shared secret.
    if (text_member(token_header(token), "alg") != (is_shared ? "HS256" : "RS256")) return {};
    const std::string text = token.substr(0, token.rfind('.'));
    const std::string written = token.substr(text.size() + 1);
    const std::string signature = from_base64url(written);
    if (to_base64url(signature) != written) return {};  // Each signature has one spelling.
    if (!(is_shared ? is_hs256_signature : is_rs256_signature)(signature, text, key)) return {};
    return parse_object(from_base64url(text.substr(text.find('.') + 1)));
}

std::string signed_token(const json& claims, const std::string& key, const Text& key_id) {
    json header{{"alg", "HS256"}, {"typ", "JWT"}};
    if (key_id) header["kid"] = *key_id;
    const std::string text = to_base64url(header.dump()) + '.' + to_base64url(claims.dump());
    return text + '.' + to_base64url(hmac_sha256(text, key));
}

const json& json_member(const json& object, std::string_view name) {
    static const json none;
    const auto found = object.find(name);
    return found == object.end() ? none : *found;
}

Text text_member(const json& object, std::string_view name) {
    const json& value = json_member(object, name);
    return value.is_string() ? Text(value.get<std::string>()) : std::nullopt;
}

std::optional<u32> id_member(const json& object, std::string_view name) {
    const json& value = json_member(object, name);
    return value.is_number_unsigned() && value.get<u64>() < no_val ? std::optional(value.get<u32>()) : std::nullopt;
}

std::string read_key_file(const std::string& path, Secrecy secrecy) {
    std::string key = os::read_file(path);
    if (key.empty()) throw std::runtime_error("the key file " + path + " is empty");
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0 &&
        (status.st_mode & (secrecy == Secrecy::secret ? S_IRWXO : S_IWOTH)) != 0) {
        throw std::runtime_error("the key file " + path + " is open to every user; run chmod o= on it");
    }
    return key;
}

std::string from_base64url(std::string text) {
    std::ranges::replace(text, '-', '+');
    std::ranges::replace(text, '_', '/');
    std::erase(text, '=');
    const std::size_t size = text.size() * 3 / 4;
    text.append((4 - text.size() % 4) % 4, '=');
    std::string bytes(text.size(), '\0');
    auto* const out = reinterpret_cast<unsigned char*>(bytes.data());
    bytes.resize(EVP_DecodeBlock(out, bytes_of(text), static_cast<int>(text.size())) < 0 ? 0 : size);
    return bytes;
}

std::string to_base64(const std::string& bytes) {
    std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), bytes_of(bytes), static_cast<int>(bytes.size()));
    text.pop_back();
    return text;
}

std::string sha3_256(const std::string& bytes) {
    std::string digest(32, '\0');
    auto* const out = reinterpret_cast<unsigned char*>(digest.data());
    if (EVP_Digest(bytes.data(), bytes.size(), out, nullptr, EVP_sha3_256(), nullptr) != 1)
        throw std::runtime_error("OpenSSL cannot compute SHA3-256");
    return digest;
}

std::string rsa_public_pem(const std::string& modulus, const std::string& exponent) {
    const auto n = own(BN_bin2bn(bytes_of(modulus), static_cast<int>(modulus.size()), nullptr), BN_free);
    const auto e = own(BN_bin2bn(bytes_of(exponent), static_cast<int>(exponent.size()), nullptr), BN_free);
    const auto builder = own(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, n.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, e.get());
    const auto parameters = own(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
    const auto context = own(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr), EVP_PKEY_CTX_free);
    EVP_PKEY* made = nullptr;
    EVP_PKEY_fromdata_init(context.get());
    EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get());
    const auto key = own(made, EVP_PKEY_free);
    const auto memory = own(BIO_new(BIO_s_mem()), BIO_free);
    if (modulus.empty() || exponent.empty() || !key || PEM_write_bio_PUBKEY(memory.get(), key.get()) != 1) {
        throw std::runtime_error("a key in the key set is not an RSA public key");
    }
    char* pem = nullptr;
    const long size = BIO_get_mem_data(memory.get(), &pem);
    return {pem, static_cast<std::size_t>(size)};
}

}  // namespace tally::common
