#pragma once

#include <filesystem>
#include <memory>

#include "base/os/descriptor.hpp"

struct gzFile_s;

namespace tally::cli {

/// A gzip file. Failures throw std::runtime_error, which names it.
class DumpFile {
public:
    enum class Use { read, create };

    /// A new file is for its owner alone.
    DumpFile(const std::filesystem::path& path, Use use);

    /// The next part, valid until the next call. Empty at the end.
    std::string_view read();
    void write(std::string_view bytes);

    /// Returns once all is on disk.
    void finish();

private:
    [[noreturn]] void fail() const;

    std::string path_;
    os::Descriptor file_;
    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
    std::string buffer_;
};

/// In hexadecimal, as sha256sum prints it.
std::string sha256_of(const std::filesystem::path& path);

}  // namespace tally::cli
