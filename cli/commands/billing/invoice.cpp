#include <nlohmann/json.hpp>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/commands/billing/invoice_page.hpp"
#include "cli/commands/billing/invoice_rows.hpp"
#include "cli/commands/billing/invoice_runs.hpp"
#include "cli/commands/reports/report.hpp"
#include "cli/output/output.hpp"
#include "reports/billing/money.hpp"

namespace tally::cli {
namespace {

using protocol::MonthInvoice;

std::string with_currency(reports::Money amount, const std::string& currency) {
    return std::string(trim(reports::format_money(amount) + ' ' + currency));
}

reports::Money total_of(const protocol::Invoice& invoice) {
    reports::Money total = 0;
    for (const MonthInvoice& month : invoice.months) total += month.total;
    return total;
}

bool is_over(const MonthInvoice& month) {
    return calendar::day_of(month.span.end) >= calendar::first_of_month(month.first_day, 1);
}

std::string summary_of(const MonthInvoice& month) {
    std::string tie_out;
    if (month.tied_until) {
        tie_out = month.tied_until == month.span.end
                      ? " The hours equal sreport's."
                      : fmt::format(" The hours up to {} equal sreport's.", calendar::format_time(month.tied_until));
    }
    return fmt::format("{}{}, {}, {}. Total: {}{}.{}", calendar::month_in_words(month.first_day),
                       is_over(month) ? "" : " up to " + calendar::format_time(month.span.end), month.zone,
                       month.closed_at ? "closed" : "open", with_currency(month.total, month.currency),
                       month.doubts.empty() ? "" : ", in doubt", tie_out);
}

Json month_as_json(const MonthInvoice& month) {
    const auto zoned_or_null = [](Time time) { return time ? Json(calendar::format_zoned_time(time)) : Json(); };
    Json findings = Json::array();
    for (const protocol::Doubt& doubt : month.doubts) findings.push_back(doubt.text);
    return {{"month", calendar::format_month(month.first_day)},
            {"from", calendar::format_zoned_time(month.span.start)},
            {"to", calendar::format_zoned_time(month.span.end)},
            {"closed", month.closed_at != 0},
            {"closed_at", zoned_or_null(month.closed_at)},
            {"tied_out_until", zoned_or_null(month.tied_until)},
            {"total", reports::format_money(month.total)},
            {"findings", findings},
            {"notes", month.notes}};
}

/// All but the closing brace, so that rows can follow.
void open_invoice_json(const protocol::Invoice& invoice, NamedPeriod period) {
    const MonthInvoice& last = invoice.months.back();
    Json head{{"period", period.name()},
              {"zone", last.zone},
              {"currency", json_or_null(last.currency)},
              {"total", reports::format_money(total_of(invoice))},
              {"private_data", invoice.private_data}};
    for (const MonthInvoice& month : invoice.months) head["months"].push_back(month_as_json(month));
    const std::string text = head.dump(2, ' ', true, Json::error_handler_t::replace);
    fmt::print("{}", text.substr(0, text.rfind('\n')));
}

Status explain_invoice(const protocol::Invoice& invoice) {
    Status status = explain_limits({.private_data = invoice.private_data});
    for (const MonthInvoice& month : invoice.months) {
        const std::string name = calendar::format_month(month.first_day);
        for (const std::string& note : month.notes) complain(fmt::format("{}: note: {}", name, note));
        for (const protocol::Doubt& doubt : month.doubts) complain(fmt::format("{}: {}", name, doubt.text));
        if (!month.doubts.empty()) status = Status::findings;
    }
    return status;
}

std::vector<protocol::BilledRun> runs_for_page(ReportSource& source, const protocol::InvoiceQuery& query,
                                               const protocol::Invoice& invoice) {
    constexpr std::size_t runs_max = 20'000;
    std::vector<protocol::BilledRun> all;
    for_each_run_page(source, query, invoice, [&](Day, const std::vector<protocol::BilledRun>& runs) {
        std::ranges::copy_if(runs, std::back_inserter(all), [](const auto& run) { return !run.items.empty(); });
        if (all.size() > runs_max)
            throw std::runtime_error(
                fmt::format("a page lists at most {} runs; send these beside it, with --format csv", runs_max));
    });
    return all;
}

Status show_invoice(const Invocation& invocation) {
    const Format format = format_asked(invocation);
    const bool as_page = invocation.value("--format") == "html";
    ReportSource source(invocation);
    Terms terms(invocation, source);
    const NamedPeriod period = parse_period(invocation.value(period_option.name), calendar::now());
    const std::vector<std::string> accounts = invocation.list("--account");
    const protocol::InvoiceQuery query = terms.invoice_query(period, accounts);
    const protocol::Invoice invoice = terms.invoice(period, accounts);
    // A closed month keeps its zone, whatever the rates say now.
    if (invoice.months.back().closed_at) use_zone(invoice.months.back().zone);
    if (as_page) {
        fmt::print("{}", invoice_page(invoice, period, accounts,
                                      invocation.has("--jobs") ? runs_for_page(source, query, invoice)
                                                               : std::vector<protocol::BilledRun>()));
        return explain_invoice(invoice);
    }

    const bool lists_jobs = invocation.has("--jobs");
    if (format == Format::json) open_invoice_json(invoice, period);
    if (lists_jobs && format == Format::table) print_invoice_runs(source, query, invoice, format);
    if (!lists_jobs || format != Format::csv) print_invoice_lines(invoice, format);
    if (lists_jobs && format != Format::table) print_invoice_runs(source, query, invoice, format);
    if (format == Format::json) fmt::print("\n}}\n");
    for (const MonthInvoice& month : invoice.months) {
        if (format == Format::table) fmt::print("{}\n", summary_of(month));
        if (format == Format::csv) complain(summary_of(month));
    }
    if (format == Format::table && invoice.months.size() > 1)
        fmt::print("{}. Total: {}.\n", period.in_words(),
                   with_currency(total_of(invoice), invoice.months.back().currency));
    return explain_invoice(invoice);
}

Status close_invoice(const Invocation& invocation) {
    using enum protocol::MessageType;
    ReportSource source(invocation);
    const Terms terms(invocation, source);
    const NamedPeriod period = parse_period(invocation.value("MONTH"), calendar::now());
    if (period.months != 1) throw std::runtime_error("not closed: one month is closed at a time, such as 2025-10");
    if (terms.doubt()) throw std::runtime_error("not closed: " + *terms.doubt());
    const auto [was_closed, month] =
        source.daemon().ask<protocol::ClosedMonth>(close_month, terms.invoice_query(period, {}), closed_month);
    for (const protocol::Doubt& doubt : month.doubts) complain("not closed: " + doubt.text);
    if (!month.doubts.empty()) return Status::failed;

    if (invocation.json) {
        Json result = month_as_json(month);
        result.update({{"zone", month.zone},
                       {"currency", month.currency},
                       {"lines", month.lines.size()},
                       {"was_closed", was_closed}});
        print_json(result);
    } else {
        fmt::print("{} {}: {}, {}.\n", was_closed ? "Already closed" : "Closed", period.in_words(),
                   counted(month.lines.size(), "line"), with_currency(month.total, month.currency));
    }
    if (terms.note() && !was_closed) complain("note: " + *terms.note());
    return explain_invoice({.months = {month}});
}

}  // namespace

Command invoice_show() {
    return {"",
            "invoice",
            "Price a period's jobs, over the account tree. Exits with 1 if a figure is in doubt",
            "tallyctl invoice last-month --account physics --format html >physics.html",
            {
                period_option,
                rates_option,
                {"--account", "LIST", "Only these accounts, with those below them"},
                {"--jobs", "", "List the runs behind the lines; in CSV, in place of them"},
            },
            show_invoice,
            Needs::daemon,
            "table|csv|json|html"};
}

Command invoice_close() {
    return {"invoice",
            "close",
            "Fix a month for good, and charge it to the budgets. It refuses while anything is in doubt",
            "tallyctl invoice close last-month",
            {{"MONTH", "MONTH", "Such as 2025-10 or last-month", true}, rates_option},
            close_invoice,
            Needs::only_daemon};
}

}  // namespace tally::cli
