#include "rollup/settings.hpp"

#include "base/calendar.hpp"

namespace tally::rollup {
namespace {

constexpr u32 in_hours = 0x1'0000;
constexpr u32 in_days = 0x2'0000;
constexpr u32 in_months = 0x4'0000;
constexpr u32 archived = 0x8'0000;

}  // namespace

u32 Retention::to_wire() const {
    if (!purges()) return no_val;
    const u32 unit_bit = unit == Unit::hours ? in_hours : unit == Unit::days ? in_days : in_months;
    return count | unit_bit | (archive ? archived : 0);
}

Retention Retention::from_wire(u32 packed) {
    if (packed >= no_val || !(packed & (in_hours | in_days | in_months))) return {};
    const Unit unit = packed & in_hours ? Unit::hours : packed & in_days ? Unit::days : Unit::months;
    return {unit, static_cast<u16>(packed), (packed & archived) != 0};
}

Period period_of(Retention retention) {
    using enum Retention::Unit;
    return retention.unit == hours ? Period::hour : retention.unit == days ? Period::day : Period::month;
}

Time purge_cutoff(Retention retention, Time now) {
    return calendar::floor(period_of(retention), now, -retention.count);
}

}  // namespace tally::rollup
