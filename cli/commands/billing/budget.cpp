#include <set>

#include "base/calendar.hpp"
#include "cli/arguments/dates.hpp"
#include "cli/commands/billing/terms.hpp"
#include "cli/commands/reports/report.hpp"
#include "cli/output/output.hpp"
#include "reports/billing/money.hpp"

namespace tally::cli {
namespace {

Text day_or_null(Day day) { return day ? Text(calendar::format_day(day)) : std::nullopt; }

Time moment_asked(const Invocation& invocation) {
    const Time now = calendar::now(), at = invocation.has("--at") ? parse_date(invocation.value("--at"), now) : now;
    if (at > now) throw std::runtime_error(fmt::format("--at {} lies in the future", calendar::format_time(at)));
    return at == now ? for_ever : calendar::floor(Period::day, at);
}

void print_budget_rows(const Terms& terms, const std::vector<protocol::Budget>& budgets, Format format) {
    const bool plain = format != Format::json;
    const bool shows_expired = format != Format::table || std::ranges::any_of(budgets, &protocol::Budget::expired);
    std::vector<Column> columns{{"account"}, {"unit"}, {"granted", plain}, {"charged", plain}, {"refunded", plain}};
    if (shows_expired) columns.push_back({"expired", plain});
    columns.insert(columns.end(),
                   {{"not_closed", plain}, {"balance", plain}, {"per_day", plain}, {"runs_out"}, {"expires"}});
    const bool shows_doubt =
        format != Format::table || std::ranges::any_of(budgets, [](const auto& one) { return !one.doubts.empty(); });
    if (shows_doubt) columns.push_back({"in_doubt", format == Format::json});

    RowPrinter rows(format, columns);
    for (const protocol::Budget& budget : budgets) {
        const auto amount = [&](i64 number) { return reports::format_amount(budget.tres, number); };
        Cells cells{budget.account, terms.unit_of(budget.tres), amount(budget.granted), amount(budget.charged),
                    amount(budget.refunded)};
        if (shows_expired) cells.emplace_back(amount(budget.expired));
        cells.insert(cells.end(), {amount(budget.not_closed), amount(budget.balance), amount(budget.per_day),
                                   day_or_null(budget.runs_out), day_or_null(budget.expires)});
        const bool doubtful = !budget.doubts.empty();
        if (shows_doubt)
            cells.emplace_back(format == Format::table ? doubtful ? "yes" : "no" : fmt::format("{}", doubtful));
        rows.add(cells);
    }
    rows.finish();
}

Status show_budgets(const Invocation& invocation) {
    const Format format = format_asked(invocation);
    ReportSource source(invocation);
    Terms terms(invocation, source);
    const protocol::Budgets result = terms.budgets(moment_asked(invocation), invocation.list("--account"));
    std::map<std::string, std::set<std::string>> accounts_by_doubt;
    for (const protocol::Budget& budget : result.budgets) {
        for (const std::string& doubt : budget.doubts) accounts_by_doubt[doubt].insert(budget.account);
    }
    std::vector<std::string> findings;
    for (const auto& [doubt, accounts] : accounts_by_doubt)
        findings.push_back(fmt::format(
            "{}: {}", accounts.size() == 1 ? *accounts.begin() : counted(accounts.size(), "account"), doubt));

    if (format == Format::json) {
        fmt::print(
            "{{\n  \"at\": \"{}\",\n  \"zone\": {},\n  \"private_data\": {},\n  \"findings\": {},\n  \"budgets\": ",
            calendar::format_zoned_time(result.at), json_text(zone_name()), result.private_data, json_array(findings));
    }
    print_budget_rows(terms, result.budgets, format);
    const std::string summary = fmt::format("{} at {}, {}.", result.budgets.empty() ? "No budgets" : "Balances",
                                            calendar::format_time(result.at), zone_name());
    if (format == Format::json) fmt::print("\n}}\n");
    if (format == Format::table) fmt::print("{}\n", summary);
    flush_output();
    if (format == Format::csv) complain(summary);
    if (result.private_data) complain("under PrivateData, this shows only the budgets of your own accounts");
    if (terms.note()) complain("note: " + *terms.note());
    for (const std::string& finding : findings) complain(finding);
    return findings.empty() ? Status::ok : Status::findings;
}

}  // namespace

Command budget_show() {
    return {"budget",
            "show",
            "Show balances up to this second, and the day on which each runs out. Exits with 1 if one is in doubt",
            "tallyctl budget show --account physics",
            {
                {"--account", "LIST", "Only the budgets that pay for these accounts, and those below them"},
                {"--at", "DATE", "As that day began; by default now"},
                rates_option,
            },
            show_budgets,
            Needs::daemon};
}

}  // namespace tally::cli
