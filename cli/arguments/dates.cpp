#include "cli/arguments/dates.hpp"

#include <charconv>
#include <ctime>

#include "base/calendar.hpp"
#include "base/text.hpp"

namespace tally::cli {
namespace {

namespace chrono = std::chrono;

constexpr Time day_seconds = 86'400;

/// Takes the digits at the front of `text`.
std::optional<u32> take_number(std::string_view& text) {
    u32 number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(end - text.data());
    return error == std::errc() ? std::optional(number) : std::nullopt;
}

/// What follows `now`: nothing, or a signed count of seconds or of another unit.
std::optional<Time> parse_offset(std::string_view text) {
    if (text.empty()) return 0;
    const char sign = text.front();
    text.remove_prefix(1);
    const auto count = take_number(text);
    if (!count || (sign != '+' && sign != '-')) return {};
    constexpr std::array<std::pair<std::string_view, Time>, 5> units{
        {{"seconds", 1}, {"minutes", 60}, {"hours", 3'600}, {"days", day_seconds}, {"weeks", 7 * day_seconds}}};
    for (const auto& [name, seconds] : units) {
        if (equal_ignoring_case(name.substr(0, text.size()), text)) return (sign == '-' ? -seconds : seconds) * *count;
    }
    return {};
}

std::optional<Time> parse_word(std::string_view text, Time now) {
    const Time today = calendar::floor(Period::day, now);
    if (equal_ignoring_case(text, "today") || equal_ignoring_case(text, "midnight")) return today;
    if (equal_ignoring_case(text, "yesterday")) return calendar::floor(Period::day, today - 1);
    if (equal_ignoring_case(text, "tomorrow")) return calendar::next(Period::day, today);
    if (equal_ignoring_case(text, "noon"))
        return calendar::from_wall_clock(calendar::to_wall_clock(today) + day_seconds / 2);
    if (equal_ignoring_case(text.substr(0, 3), "now")) {
        const auto offset = parse_offset(text.substr(3));
        return offset ? std::optional(now + *offset) : std::nullopt;
    }
    if (!text.starts_with("uts") && !text.starts_with('@')) return {};
    text.remove_prefix(text.starts_with('@') ? 1 : 3);
    const auto seconds = take_number(text);
    return text.empty() ? std::optional<Time>(seconds) : std::nullopt;
}

/// The fields that `format` lacks are those of today at midnight, or of the first of the month.
std::optional<Time> parse_as(const std::string& text, const std::string& format, Time now) {
    const std::time_t today = calendar::to_wall_clock(now) / day_seconds * day_seconds;
    std::tm parts{};
    ::gmtime_r(&today, &parts);
    if (format == "%Y-%m") parts.tm_mday = 1;
    const char* end = ::strptime(text.c_str(), format.c_str(), &parts);
    const auto date = chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    if (!end || *end != '\0' || !date.ok() || parts.tm_year < 70) return {};
    const Time offset = parts.tm_gmtoff;
    const Time shown = ::timegm(&parts);
    return format.ends_with("%z") ? shown - offset : calendar::from_wall_clock(shown);
}

/// Slurm's own forms put the month first, and have two digits for the year.
std::vector<std::string> formats() {
    std::vector<std::string> all{"%Y-%m"};
    const std::array<std::string, 4> clocks{"%H:%M:%S", "%H:%M", "%I:%M:%S%p", "%I:%M%p"};
    all.insert(all.end(), clocks.begin(), clocks.end());
    for (const std::string date : {"%Y-%m-%d", "%Y/%m/%d", "%m/%d/%y", "%m.%d.%y", "%m/%d", "%m.%d"}) {
        all.push_back(date);
        for (const std::string& clock : clocks) {
            for (const char* between : {"T", "%t", "-"}) {
                all.push_back(date + between + clock);
                all.push_back(all.back() + "%z");
            }
        }
    }
    all.emplace_back("%Y-%m-%dT%H");
    return all;
}

std::string range_text(Span range) {
    return fmt::format("the range from {} to {}", calendar::format_time(range.start), calendar::format_time(range.end));
}

}  // namespace

std::optional<Time> parse_duration(std::string_view text) { return parse_offset("+" + std::string(text)); }

Time parse_date(std::string_view text, Time now) {
    if (const auto time = parse_word(text, now)) return *time;
    for (const std::string& format : formats()) {
        // Without this, 03/01/2612:00 would pass for a date and a time.
        if (format.find("%t") != format.npos && text.find(' ') == text.npos) continue;
        if (const auto time = parse_as(std::string(text), format, now)) return *time;
    }
    throw std::runtime_error(
        fmt::format("\"{}\" is not a date; write 2026-03-01, 2026-03-01T12:00, yesterday or now-7days", text));
}

Span range_asked(const Invocation& invocation, Time now, Span otherwise) {
    const auto end_at = [&](const Option& option, Time fallback) {
        return invocation.has(option.name) ? parse_date(invocation.value(option.name), now) : fallback;
    };
    const Span range{end_at(from_option, otherwise.start), end_at(to_option, otherwise.end)};
    if (range.end < range.start) throw std::runtime_error(range_text(range) + " runs backwards");
    return range;
}

Span hours_asked(const Invocation& invocation, Time now) {
    const auto [from, to] = range_asked(invocation, now, {});
    const Span hours{calendar::floor(Period::hour, std::max<Time>(from, 0)),
                     calendar::floor(Period::hour, std::min(to, now))};
    if (hours.empty())
        throw std::runtime_error(range_text({from, to}) + " holds no hour that has ended; --to is not included");
    return hours;
}

}  // namespace tally::cli
