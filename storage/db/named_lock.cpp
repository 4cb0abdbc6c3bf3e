#include "storage/db/named_lock.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>

namespace tally::storage {

NamedLock::NamedLock(std::string_view purpose, std::string_view subject) : name_(purpose) {
    // MD5 gives the names that every release of tallydbd takes. It guards no secret, so FIPS mode need not forbid it.
    std::array<unsigned char, 16> digest{};
    if (EVP_Q_digest(nullptr, "MD5", "-fips", subject.data(), subject.size(), digest.data(), nullptr) != 1)
        throw std::runtime_error("OpenSSL offers no MD5, which names the database's locks");
    for (const unsigned char byte : digest) name_ += fmt::format("{:02x}", byte);
}

bool NamedLock::take(Connection& db, std::chrono::seconds patience) const {
    return db.value<int>(Sql("select get_lock(?, ?)", name_, patience.count())) == 1;
}

void NamedLock::release(Connection& db) const { db.query(Sql("select release_lock(?)", name_)); }

}  // namespace tally::storage
