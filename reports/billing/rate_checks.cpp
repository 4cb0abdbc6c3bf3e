#include "reports/billing/rate_checks.hpp"

#include "base/text.hpp"
#include "protocol/tres.hpp"
#include "reports/billing/refusal.hpp"
#include "storage/reports/choice.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::reports {
namespace {

using protocol::RateCondition;

constexpr std::size_t rules_max = 5000;

bool can_meet(const RateCondition& one, const RateCondition& other, const storage::billing::AccountTree& tree) {
    const auto agree = [&](std::string RateCondition::* name) {
        return (one.*name).empty() || (other.*name).empty() || equal_ignoring_case(one.*name, other.*name);
    };
    const auto lies_below = [&](const RateCondition& low, const RateCondition& top) {
        return tree.is_within(tree.find(low.account).value_or(low.account), top.account);
    };
    return one.from < other.until && other.from < one.until && agree(&RateCondition::cluster) &&
           agree(&RateCondition::partition) && agree(&RateCondition::qos) &&
           (one.state == no_val || other.state == no_val || one.state == other.state) &&
           (agree(&RateCondition::account) || lies_below(one, other) || lies_below(other, one));
}

}  // namespace

u32 find_hourly_tres(const std::map<u32, std::string>& tres_names, const std::string& name, const std::string& where) {
    std::vector<std::string> known;
    for (const auto& [id, tres] : tres_names) {
        known.push_back(tres);
        if (!equal_ignoring_case(tres, name) && !equal_ignoring_case(tres, "gres/" + name)) continue;
        if (id == protocol::tres_id::energy) refuse("{}: energy is not counted in hours; use sreport", where);
        return id;
    }
    refuse("{}: there is no TRES \"{}\"; the database has {}", where, name, join(known, ", "));
}

void check_rates(const Source& source, const protocol::Rates& rates, const storage::billing::AccountTree& tree) {
    if (rates.prices.size() + rates.factors.size() > rules_max)
        refuse("{} has more than {} prices and factors", rates.file, rules_max);
    const auto tres_names = storage::usage::tres_names(source.db);
    const auto qos = storage::usage::qos_names(source.db);
    const auto clusters = storage::live_clusters(source.db);
    const auto check_names = [&](const RateCondition& when) {
        const auto require = [&](const char* kind, const std::string& name, bool exists) {
            if (!name.empty() && !exists)
                refuse("{}, line {}: there is no {} \"{}\"", rates.file, when.line, kind, name);
        };
        require("account", when.account, when.account.empty() || tree.find(when.account));
        require("QOS", when.qos,
                std::ranges::any_of(qos, [&](const auto& one) { return equal_ignoring_case(one.second, when.qos); }));
        require("cluster", when.cluster, std::ranges::any_of(clusters, [&](const auto& one) {
                    return equal_ignoring_case(one.str(), when.cluster);
                }));
    };
    for (const protocol::Factor& factor : rates.factors) check_names(factor.when);

    std::map<u32, std::vector<const RateCondition*>> earlier;
    for (const protocol::Price& price : rates.prices) {
        check_names(price.when);
        const std::string where = fmt::format("{}, line {}", rates.file, price.when.line);
        const u32 tres = find_hourly_tres(tres_names, price.tres, where);
        for (const RateCondition* other : earlier[tres]) {
            if (!can_meet(price.when, *other, tree)) continue;
            refuse(
                "{}: this price of {} and that of line {} could both apply to one job at one time; part them by date "
                "or condition, or use a factor",
                where, tres_names.at(tres), other->line);
        }
        earlier[tres].push_back(&price.when);
    }
}

void check_month(const protocol::Month& month) {
    constexpr Day last_day = 400'000;
    const bool is_month =
        month.first_day > 0 && month.first_day < last_day &&
        month.first_day == calendar::first_of_month(month.first_day) &&
        std::ssize(month.bounds) == calendar::first_of_month(month.first_day, 1) - month.first_day + 1;
    // No zone is a day away from UTC.
    const auto is_near = [](Time time, Time day) { return time > (day - 1) * 86'400 && time < (day + 1) * 86'400; };
    if (!is_month || !std::ranges::is_sorted(month.bounds) || !is_near(month.bounds.front(), month.first_day) ||
        !is_near(month.bounds.back(), calendar::first_of_month(month.first_day, 1)))
        refuse("the request's days are not those of a month");
}

}  // namespace tally::reports
