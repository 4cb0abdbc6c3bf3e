#include "base/os/descriptor.hpp"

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

namespace {

/// Writes a draft beside `path`, and has `put_in_place` rename it once it is on disk.
void write_durably(const std::string& path, std::string_view contents, const auto& put_in_place) {
    const std::string doing = "cannot write " + path;
    std::string draft = path + ".XXXXXX";
    const Descriptor file(::mkostemp(draft.data(), O_CLOEXEC));
    if (!file) throw_errno(doing);
    try {
        file.write_all(contents, doing);
        if (::fsync(file.get()) != 0 || !put_in_place(draft)) throw_errno(doing);
    } catch (const std::system_error&) {
        ::unlink(draft.c_str());
        throw;
    }
    const Descriptor folder(::open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (!folder || ::fsync(folder.get()) != 0) throw_errno(doing);
}

/// NFS lacks the first way, and some other file systems the second.
bool rename_unless_taken(const std::string& from, const std::string& to) {
    if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
    return errno != EEXIST && ::link(from.c_str(), to.c_str()) == 0 && ::unlink(from.c_str()) == 0;
}

}  // namespace

void replace_file(const std::string& path, std::string_view contents) {
    write_durably(path, contents, [&](const std::string& draft) { return ::rename(draft.c_str(), path.c_str()) == 0; });
}

std::string write_new_file(const std::string& path, std::string_view contents) {
    std::string chosen = path;
    write_durably(path, contents, [&](const std::string& draft) {
        for (int number = 2; !rename_unless_taken(draft, chosen); ++number) {
            if (errno != EEXIST) return false;
            chosen = path + '.' + std::to_string(number);
        }
        return true;
    });
    return chosen;
}

}  // namespace tally::os
