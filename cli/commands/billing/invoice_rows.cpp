#include "cli/commands/billing/invoice_rows.hpp"

#include "base/calendar.hpp"
#include "cli/commands/billing/invoice_runs.hpp"
#include "cli/commands/reports/job_states.hpp"
#include "cli/commands/reports/report.hpp"
#include "reports/billing/money.hpp"

namespace tally::cli {
namespace {

using protocol::LineKey;
using protocol::MonthInvoice;

/// A run's amounts are not rounded to the cent, since only a line is.
constexpr int run_decimals = 6;

/// An amount of money is text in JSON, since readers turn its numbers into floating point.
std::vector<Column> with_line_columns(std::vector<Column> columns, Format format) {
    const bool plain = format != Format::json;
    columns.insert(columns.end(), {{"account"}, {"partition"}, {"qos"}, {"tres"}});
    if (format == Format::table) columns.push_back({"hours", true});
    columns.insert(columns.end(), {{"rate", plain}, {"factor", plain}});
    if (format != Format::table) columns.insert(columns.end(), {{"seconds", true}, {"hours", true}});
    columns.push_back({"amount", plain});
    if (!plain) columns.push_back({"corrects"});
    return columns;
}

Cells with_line_cells(Cells cells, const LineKey& key, Day corrects, i64 seconds, const std::string& amount,
                      Format format) {
    const Text corrected = corrects ? Text(calendar::format_month(corrects)) : std::nullopt;
    const std::string hours = reports::format_hours(key.tres, seconds);
    const bool marks = corrected && format != Format::json;
    cells.insert(cells.end(), {key.account, key.partition, key.qos,
                               marks ? fmt::format("{} (correction of {})", key.tres, *corrected) : key.tres});
    if (format == Format::table) cells.emplace_back(hours);
    cells.insert(cells.end(), {reports::format_rate(key.rate), key.factor});
    if (format != Format::table) cells.insert(cells.end(), {std::to_string(seconds), hours});
    cells.emplace_back(amount);
    if (format == Format::json) cells.push_back(corrected);
    return cells;
}

/// Each account above those below it, and indented by its depth.
void print_account_tree(const protocol::Invoice& invoice) {
    RowPrinter rows(Format::table, {{"month"}, {"account"}, {"own", true}, {"with_those_below", true}});
    for (const MonthInvoice& month : invoice.months) {
        std::multimap<std::string, const protocol::AccountTotal*> below;
        for (const protocol::AccountTotal& total : month.totals) below.emplace(total.parent, &total);
        const std::function<void(const std::string&, std::size_t)> add_below = [&](const std::string& parent,
                                                                                   std::size_t depth) {
            // Taking each out ends the walk, whatever the parents are.
            while (below.contains(parent)) {
                const protocol::AccountTotal& total = *below.extract(below.lower_bound(parent)).mapped();
                rows.add({calendar::format_month(month.first_day), std::string(depth, ' ') + total.account,
                          reports::format_money(total.own), reports::format_money(total.total)});
                add_below(total.account, depth + 1);
            }
        };
        add_below("", 0);
    }
    fmt::print("\n");
    rows.finish();
    fmt::print("\n");
}

void print_totals_as_json(const protocol::Invoice& invoice) {
    fmt::print(",\n  \"totals\": ");
    RowPrinter rows(Format::json, {{"month"}, {"account"}, {"parent"}, {"own"}, {"amount"}});
    for (const MonthInvoice& month : invoice.months) {
        for (const protocol::AccountTotal& total : month.totals) {
            rows.add({calendar::format_month(month.first_day), total.account, cell_or_null(total.parent),
                      reports::format_money(total.own), reports::format_money(total.total)});
        }
    }
    rows.finish();
}

void add_run_rows(RowPrinter& rows, Day month, const protocol::BilledRun& run, Format format) {
    const auto time = [&](Time when) {
        return format == Format::table ? calendar::format_time(when) : calendar::format_zoned_time(when);
    };
    for (const auto& [key, seconds] : lines_of(run)) {
        rows.add(with_line_cells({calendar::format_month(month), run.cluster, std::to_string(run.job_id), run.user,
                                  job_state_name(run.state), time(run.span.start), time(run.span.end)},
                                 key, run.corrects, seconds,
                                 reports::format_decimal(reports::cost_of(key, seconds, run_decimals), run_decimals),
                                 format));
    }
}

}  // namespace

void print_invoice_lines(const protocol::Invoice& invoice, Format format) {
    const bool shows_month = format != Format::table || invoice.months.size() > 1;
    if (format == Format::json) fmt::print(",\n  \"lines\": ");
    RowPrinter rows(format,
                    with_line_columns(shows_month ? std::vector<Column>{{"month"}} : std::vector<Column>(), format));
    for (const MonthInvoice& month : invoice.months) {
        const Cells first = shows_month ? Cells{calendar::format_month(month.first_day)} : Cells();
        for (const protocol::InvoiceLine& line : month.lines)
            rows.add(with_line_cells(first, line.key, line.corrects, line.seconds, reports::format_money(line.amount),
                                     format));
    }
    for (const MonthInvoice& month : invoice.months) {
        for (const protocol::AccountTotal& total : month.totals) {
            if (format != Format::csv) break;
            rows.add({calendar::format_month(month.first_day), total.account, "", "", "(total)", "", "", "", "",
                      reports::format_money(total.total)});
        }
    }
    rows.finish();
    if (format == Format::json) print_totals_as_json(invoice);
    const auto has_tree = [](const MonthInvoice& month) { return month.totals.size() > 1; };
    if (format == Format::table && std::ranges::any_of(invoice.months, has_tree)) print_account_tree(invoice);
}

void print_invoice_runs(ReportSource& source, const protocol::InvoiceQuery& query, const protocol::Invoice& invoice,
                        Format format) {
    if (format == Format::json) fmt::print(",\n  \"jobs\": ");
    RowPrinter rows(
        format,
        with_line_columns({{"month"}, {"cluster"}, {"job_id", true}, {"user"}, {"state"}, {"from"}, {"to"}}, format));
    for_each_run_page(source, query, invoice, [&](Day month, const std::vector<protocol::BilledRun>& runs) {
        for (const protocol::BilledRun& run : runs) add_run_rows(rows, month, run, format);
        rows.flush();
    });
    rows.finish();
    if (format == Format::table && rows.count() > 0) fmt::print("\n");
}

}  // namespace tally::cli
