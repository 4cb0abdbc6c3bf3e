#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/types.hpp"

/// JSON web tokens and their keys, over OpenSSL.
namespace tally::common {

enum class Algorithm { hs256, rs256 };

/// The header, which nothing vouches for yet. Null if the token is malformed.
nlohmann::json token_header(const std::string& token);

/// The claims, or null unless the token is signed with just that algorithm and key.
nlohmann::json verified_claims(const std::string& token, Algorithm algorithm, const std::string& key);

/// An HS256 token. `key_id` goes into its header.
std::string signed_token(const nlohmann::json& claims, const std::string& key, const Text& key_id);

/// Each gives null, or nothing, if `object` is not one or the member is absent or of another type.
const nlohmann::json& json_member(const nlohmann::json& object, std::string_view name);
Text text_member(const nlohmann::json& object, std::string_view name);
std::optional<u32> id_member(const nlohmann::json& object, std::string_view name);

enum class Secrecy { secret, public_key };

/// Throws if the file is unreadable or empty, or if any user could read a secret, or replace a public key.
std::string read_key_file(const std::string& path, Secrecy secrecy);

/// Takes plain base64 too. Empty if the text is neither.
std::string from_base64url(std::string text);

std::string to_base64(const std::string& bytes);

std::string sha3_256(const std::string& bytes);

std::string rsa_public_pem(const std::string& modulus, const std::string& exponent);

}  // namespace tally::common
