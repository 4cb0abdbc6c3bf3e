#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace tally::os {

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

    /// Throws std::system_error, which begins with `doing`.
    void write_all(std::string_view bytes, const std::string& doing) const;

private:
    int number_;
};

/// Throws std::system_error for the current errno.
[[noreturn]] void throw_errno(const std::string& doing);

/// A whole file. Throws std::system_error, which names it.
std::string read_file(const std::string& path);

/// Gives `path` these contents, for its owner alone, durably and in one step. Throws std::system_error.
void replace_file(const std::string& path, std::string_view contents);

/// As replace_file, but if `path` is taken it adds `.2`, `.3` and so on. Returns the path that it used.
std::string write_new_file(const std::string& path, std::string_view contents);

}  // namespace tally::os
