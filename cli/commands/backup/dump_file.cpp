#include "cli/commands/backup/dump_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <zlib.h>

#include <array>

namespace tally::cli {
namespace {

constexpr unsigned dump_part_bytes = 1 << 17;

}  // namespace

DumpFile::DumpFile(const std::filesystem::path& path, Use use)
    : path_(path),
      file_(::open(path.c_str(), O_CLOEXEC | (use == Use::read ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL), 0600)),
      gzip_(nullptr, gzclose) {
    // The fastest level, since the snapshot stays open for as long as we write.
    if (file_) gzip_.reset(gzdopen(::fcntl(file_.get(), F_DUPFD_CLOEXEC, 0), use == Use::read ? "rb" : "wb1"));
    if (!gzip_) os::throw_errno("cannot open " + path_);
    gzbuffer(gzip_.get(), dump_part_bytes);
}

void DumpFile::fail() const {
    int number = 0;
    const std::string_view text = gzerror(gzip_.get(), &number);
    throw std::runtime_error(fmt::format("{}{}", path_, text.substr(std::min(text.find(": "), text.size()))));
}

std::string_view DumpFile::read() {
    buffer_.resize(dump_part_bytes);
    const int count = gzread(gzip_.get(), buffer_.data(), dump_part_bytes);
    int number = Z_OK;
    gzerror(gzip_.get(), &number);
    if (count < 0 || number != Z_OK) fail();
    return {buffer_.data(), static_cast<std::size_t>(count)};
}

void DumpFile::write(std::string_view bytes) {
    if (gzfwrite(bytes.data(), 1, bytes.size(), gzip_.get()) != bytes.size()) fail();
}

void DumpFile::finish() {
    if (gzclose(gzip_.release()) != Z_OK || ::fsync(file_.get()) != 0) os::throw_errno("cannot write " + path_);
}

std::string sha256_of(const std::filesystem::path& path) {
    const os::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    if (!hash || !EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr))
        throw std::runtime_error("OpenSSL has no SHA-256");
    std::string part(dump_part_bytes, '\0');
    for (ssize_t count = 1; count > 0;) {
        count = file ? ::read(file.get(), part.data(), part.size()) : -1;
        if (count < 0) os::throw_errno("cannot read " + path.string());
        EVP_DigestUpdate(hash.get(), part.data(), static_cast<std::size_t>(count));
    }
    std::array<unsigned char, 32> digest{};
    EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr);
    std::string text;
    for (const unsigned char byte : digest) text += fmt::format("{:02x}", byte);
    return text;
}

}  // namespace tally::cli
