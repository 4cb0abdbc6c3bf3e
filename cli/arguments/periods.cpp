#include "cli/arguments/periods.hpp"

#include <fmt/core.h>

#include <ctime>
#include <filesystem>
#include <regex>

#include "base/text.hpp"

namespace tally::cli {
namespace {

constexpr int quarter_months = 3, year_months = 12;

/// Counted from January 1970.
int month_number(Day day) {
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
    return (static_cast<int>(date.year()) - 1970) * year_months +
           static_cast<int>(static_cast<unsigned>(date.month())) - 1;
}

std::optional<NamedPeriod> period_named(const std::string& text, Time now) {
    static const std::regex dated(R"((19[7-9]\d|2\d\d\d)(?:[-/](0?[1-9]|1[0-2])|[- ]?q([1-4]))?)");
    static const std::regex relative("(this|last)[-_ ]?(month|quarter|year)");
    std::smatch parts;
    if (std::regex_match(text, parts, dated)) {
        const int months = parts[2].matched ? 1 : parts[3].matched ? quarter_months : year_months;
        const int ordinal = months == year_months ? 1 : std::stoi(parts.str(2) + parts.str(3));
        return NamedPeriod{
            calendar::first_of_month(0, (std::stoi(parts[1]) - 1970) * year_months + (ordinal - 1) * months), months};
    }
    if (!std::regex_match(text, parts, relative)) return {};
    const int months = parts[2] == "month" ? 1 : parts[2] == "quarter" ? quarter_months : year_months;
    const NamedPeriod current{calendar::first_of_month(0, month_number(calendar::day_of(now)) / months * months),
                              months};
    return parts[1] == "this" ? current : current.previous();
}

int quarter_of(Day day) { return month_number(day) % year_months / quarter_months + 1; }

}  // namespace

std::string NamedPeriod::name() const {
    const std::string month = calendar::format_month(first_day), year = month.substr(0, 4);
    return months == 1 ? month : months == year_months ? year : fmt::format("{}-Q{}", year, quarter_of(first_day));
}

std::string NamedPeriod::in_words() const {
    if (months == quarter_months) return fmt::format("Q{} {}", quarter_of(first_day), name().substr(0, 4));
    return months == 1 ? calendar::month_in_words(first_day) : name();
}

NamedPeriod parse_period(std::string_view text, Time now) {
    const auto period = period_named(lower_case(trim(text)), now);
    if (!period || period->first_day == 0) {
        throw std::runtime_error(
            fmt::format("\"{}\" is not a period; write 2025-10, 2025-Q4, 2025, last-month or this-year", text));
    }
    if (period->span().start > now) throw std::runtime_error(period->in_words() + " has not begun");
    return *period;
}

bool is_zone(const std::string& name) {
    static const std::regex form("[A-Z][-+\\w]*(/[-+\\w]+)*");
    const char* folder = std::getenv("TZDIR");
    return std::regex_match(name, form) &&
           (name == "UTC" ||
            std::filesystem::is_regular_file(std::filesystem::path(folder ? folder : "/usr/share/zoneinfo") / name));
}

void use_zone(const std::string& name) {
    ::setenv("TZ", name.c_str(), 1);
    ::tzset();
}

std::string zone_name() {
    if (const char* name = std::getenv("TZ"); name && *name) return name + (*name == ':');
    constexpr std::string_view folder = "zoneinfo/";
    std::error_code no_link;
    const std::string target = std::filesystem::read_symlink("/etc/localtime", no_link);
    if (const auto at = target.rfind(folder); at != target.npos) return target.substr(at + folder.size());
    const std::time_t now = calendar::now();
    std::tm parts{};
    return ::localtime_r(&now, &parts)->tm_zone;
}

}  // namespace tally::cli
