#include "cli/output/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/calendar.hpp"
#include "base/log.hpp"
#include "base/os/descriptor.hpp"
#include "cli/output/rows.hpp"

namespace tally::cli {
namespace {

constexpr int bar_width = 20;
constexpr std::string_view clear_line = "\r\x1b[K";

Text cell_text(const Json& value) {
    if (value.is_null()) return std::nullopt;
    if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
    if (value.is_number_float()) return fmt::format("{:.3f}", value.get<double>());
    return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

void print_json(const Json& result) { fmt::print("{}\n", result.dump(2, ' ', true, Json::error_handler_t::replace)); }

Json json_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json time_or_null(Time time) { return time ? Json(calendar::format_time(time)) : Json(); }

std::string json_array(const std::vector<std::string>& texts) {
    return Json(texts).dump(-1, ' ', true, Json::error_handler_t::replace);
}

void print_table(const Json& rows) {
    if (rows.empty()) return;
    std::vector<Column> columns;
    for (const auto& [key, first] : rows.front().items()) columns.push_back({key, first.is_number()});
    RowPrinter table(Format::table, columns);
    for (const Json& row : rows) {
        Cells cells;
        for (const Column& column : columns) cells.push_back(cell_text(row.at(column.name)));
        table.add(cells);
    }
    table.finish();
}

void flush_output() {
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) os::throw_errno("cannot write the output");
}

void complain(std::string_view text) { fmt::print(stderr, "tallyctl: {}\n", log::printable(text)); }

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(std::size_t bytes) {
    const int power = bytes >> 30 ? 3 : bytes >> 20 ? 2 : 1;
    return fmt::format("{:.1f} {}iB", static_cast<double>(bytes) / (1 << (10 * power)), " KMG"[power]);
}

std::string format_duration(std::chrono::seconds length) {
    const auto seconds = length.count();
    if (seconds >= 86'400) return fmt::format("{}d {}h", seconds / 86'400, seconds / 3'600 % 24);
    if (seconds >= 3'600) return fmt::format("{}h {:02}m", seconds / 3'600, seconds / 60 % 60);
    return seconds >= 60 ? fmt::format("{}m {:02}s", seconds / 60, seconds % 60) : fmt::format("{}s", seconds);
}

void Progress::hide() {
    if (std::exchange(drawn_, false)) fmt::print(stderr, "{}", clear_line);
}

void Progress::show(double fraction, std::string_view position) {
    const auto percent = static_cast<int>(fraction * 100);
    const auto rest = (std::chrono::steady_clock::now() - began_) * ((1 - fraction) / std::max(fraction, 1e-6));
    const std::string left =
        fraction > 0 ? fmt::format(", {} left", format_duration(std::chrono::ceil<std::chrono::seconds>(rest))) : "";
    if (!::isatty(STDERR_FILENO))
        return fmt::print(stderr, "{}: {}% done, up to {}{}\n", label_, percent, position, left);
    const std::string bar(static_cast<std::size_t>(fraction * bar_width), '#');
    fmt::print(stderr, "{}{} [{:.<{}}] {:3}% {}{}", clear_line, label_, bar, bar_width, percent, position, left);
    drawn_ = true;
}

}  // namespace tally::cli
