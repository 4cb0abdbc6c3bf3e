#include "storage/os/descriptor.hpp"

#include <fcntl.h>

#include <array>
#include <filesystem>
#include <system_error>

namespace tally::os {

void throw_errno(const std::string& doing) { throw std::system_error(errno, std::generic_category(), doing); }

void Descriptor::write_all(std::string_view bytes, const std::string& doing) const {
    while (!bytes.empty()) {
        const ssize_t written = ::write(number_, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) throw_errno(doing);
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

std::string read_file(const std::string& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string text;
    std::array<char, 1 << 14> buffer;
    for (;;) {
        const ssize_t count = file ? ::read(file.get(), buffer.data(), buffer.size()) : -1;
        if (count < 0) throw_errno("cannot read " + path);
        if (count == 0) return text;
        text.append(buffer.data(), static_cast<std::size_t>(count));
    }
}

void replace_file(const std::string& path, std::string_view contents) {
    const std::string doing = "cannot write " + path;
    std::string draft = path + ".XXXXXX";
    const Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
    if (!file) throw_errno(doing);
    try {
        file.write_all(contents, doing);
        if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) throw_errno(doing);
    } catch (const std::system_error&) {
        ::unlink(draft.c_str());
        throw;
    }
    const Descriptor folder(::open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (!folder || ::fsync(folder.get()) != 0) throw_errno(doing);
}

}  // namespace tally::os
