#pragma once

#include <chrono>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/types.hpp"

/// A command builds its result as JSON, and prints either that or tables made from it.
namespace tally::cli {

using Json = nlohmann::ordered_json;

void print_json(const Json& result);

/// Null for an empty text.
Json json_or_null(const std::string& text);

/// Local time without its offset, or null for 0.
Json time_or_null(Time time);

/// An array on one line, for JSON that is printed in pieces.
std::string json_array(const std::vector<std::string>& texts);

/// An array of objects with the same keys, which become the headings. Prints nothing for an empty one.
void print_table(const Json& rows);

/// Throws if anything printed so far could not be written, as on a full disk.
void flush_output();

/// To standard error.
void complain(std::string_view text);

/// Such as `1 job` or `2 jobs`.
std::string counted(std::size_t count, std::string_view noun);

/// Such as `3.2 GiB`.
std::string format_bytes(std::size_t bytes);

/// Such as `2d 3h` or `4m 05s`.
std::string format_duration(std::chrono::seconds length);

/// On standard error: a bar on a terminal, and otherwise a line for each step. Both give the time left.
class Progress {
public:
    explicit Progress(std::string label) : label_(std::move(label)) {}
    Progress(const Progress&) = delete;
    ~Progress() { hide(); }

    void show(double fraction, std::string_view position);

    /// Takes the bar off the terminal, until the next `show`.
    void hide();

private:
    std::string label_;
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    bool drawn_ = false;
};

}  // namespace tally::cli
