#pragma once

#include <fmt/core.h>

#include <array>
#include <string>
#include <string_view>

/// The process's log. Any thread may write to it.
namespace tally::log {

/// Slurm's levels, with its numbers.
enum class Level { quiet, fatal, error, info, verbose, debug, debug2, debug3, debug4, debug5 };
inline constexpr std::array<std::string_view, 10> level_names{"quiet", "fatal",  "error",  "info",   "verbose",
                                                              "debug", "debug2", "debug3", "debug4", "debug5"};

/// The values of `LogTimeFormat`.
enum class TimeFormat { iso8601_ms, iso8601, rfc5424_ms, rfc5424, rfc3339, clock, brief, thread_id, omit };

struct Options {
    Level stderr_level = Level::info;
    Level file_level = Level::quiet;
    Level syslog_level = Level::quiet;
    std::string file;
    TimeFormat time_format = TimeFormat::iso8601_ms;
};

/// Replaces the destinations, and opens the file anew. If it cannot, it says so, and syslog stands in for the file.
void configure(const Options& options);

bool enabled(Level level);

/// With control characters escaped, so that a user's text cannot forge a line or drive a terminal.
std::string printable(std::string_view text);

/// Writes one line, made printable.
void write(Level level, std::string_view text);
void write_warning(std::string_view text);

template <class... Args>
void at(Level level, fmt::format_string<Args...> format, Args&&... args) {
    if (enabled(level)) write(level, fmt::vformat(format, fmt::make_format_args(args...)));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
    at(Level::error, format, std::forward<Args>(args)...);
}

/// Shown at the level of errors, as in Slurm.
template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
    if (enabled(Level::error)) write_warning(fmt::vformat(format, fmt::make_format_args(args...)));
}

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
    at(Level::info, format, std::forward<Args>(args)...);
}

template <class... Args>
void verbose(fmt::format_string<Args...> format, Args&&... args) {
    at(Level::verbose, format, std::forward<Args>(args)...);
}

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
    at(Level::debug, format, std::forward<Args>(args)...);
}

}  // namespace tally::log
