#include "base/os/local_time.hpp"

#include <array>
#include <ctime>

namespace tally::os {
namespace {

std::tm broken_down(std::time_t time) {
    std::tm parts{};
    ::localtime_r(&time, &parts);
    return parts;
}

}  // namespace

Time local_midnight(Time time, int days) {
    std::tm parts = broken_down(time);
    parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
    parts.tm_mday += days;
    parts.tm_isdst = -1;
    return std::mktime(&parts);
}

Time local_hour_start(Time time) {
    const std::tm parts = broken_down(time);
    const Time start = time - Time{parts.tm_min} * 60 - parts.tm_sec;
    return broken_down(start).tm_gmtoff == parts.tm_gmtoff ? start : time;
}

int local_day_of_month(Time time) { return broken_down(time).tm_mday; }

std::string local_time_text(Time time) {
    const std::tm parts = broken_down(time);
    std::array<char, 32> text;
    return {text.data(), std::strftime(text.data(), text.size(), "%FT%T", &parts)};
}

}  // namespace tally::os
