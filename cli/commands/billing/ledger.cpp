#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/arguments/dates.hpp"
#include "cli/commands/billing/terms.hpp"
#include "cli/commands/reports/report.hpp"
#include "cli/output/output.hpp"
#include "reports/billing/budgets.hpp"
#include "reports/billing/money.hpp"

namespace tally::cli {
namespace {

using protocol::LedgerAddition;
using protocol::MessageType;

const Option reference_option{
    "--reference", "TEXT",
    "Such as an order's number. A repeated one adds nothing; by default it is made from the contents"};
const Option note_option{"--note", "TEXT", "Kept with the entry"};

/// In JSON, `members` come before the entries.
void print_entries(const Terms& terms, const std::vector<protocol::LedgerEntry>& entries, Format format,
                   const std::string& members) {
    if (format == Format::json)
        fmt::print("{{\n  \"zone\": {},\n  {},\n  \"entries\": ", json_text(zone_name()), members);
    RowPrinter rows(format, {{"id", true},
                             {"recorded"},
                             {"by"},
                             {"account"},
                             {"kind"},
                             {"amount", format != Format::json},
                             {"unit"},
                             {"date"},
                             {"expires"},
                             {"reference"},
                             {"undoes"},
                             {"subject"},
                             {"note"}});
    for (const protocol::LedgerEntry& entry : entries) {
        rows.add({std::to_string(entry.id),
                  format == Format::table ? calendar::format_time(entry.recorded)
                                          : calendar::format_zoned_time(entry.recorded),
                  entry.actor, entry.account,
                  std::string(protocol::entry_kind_names.at(static_cast<std::size_t>(entry.kind))),
                  reports::format_amount(entry.tres, entry.amount), terms.unit_of(entry.tres),
                  calendar::format_day(entry.day), entry.expires ? Text(calendar::format_day(entry.expires)) : Text(),
                  entry.reference, cell_or_null(entry.undoes), cell_or_null(entry.subject), cell_or_null(entry.note)});
    }
    rows.finish();
    if (format == Format::json) fmt::print("\n}}\n");
}

Status show_ledger(const Invocation& invocation) {
    const Format format = format_asked(invocation);
    ReportSource source(invocation);
    const Terms terms(invocation, source);
    const protocol::Ledger ledger =
        source.ask(MessageType::get_ledger, protocol::LedgerQuery{.accounts = invocation.list("--account")},
                   MessageType::got_ledger, reports::list_ledger);
    print_entries(terms, ledger.entries, format, fmt::format("\"private_data\": {}", ledger.private_data));
    if (format == Format::table)
        fmt::print("{}\n", ledger.entries.empty() ? "The ledger has no entries." : "Times are in " + zone_name() + '.');
    flush_output();
    if (ledger.private_data) complain("under PrivateData, this shows only the entries of your own accounts");
    return Status::ok;
}

/// `request` reads the options once the site's zone is known.
Status add_to_ledger(const Invocation& invocation, MessageType type, const auto& request) {
    ReportSource source(invocation);
    const Terms terms(invocation, source);
    const auto added = source.daemon().ask<LedgerAddition>(type, request(), MessageType::added_entries);
    print_entries(terms, added.entries, invocation.json ? Format::json : Format::table,
                  fmt::format("\"added\": {}", !added.was_there));
    if (!invocation.json)
        fmt::print("{}\n",
                   added.was_there
                       ? "This was in the ledger already, so nothing was added. For another, give a new --reference."
                       : "Added to the ledger.");
    return Status::ok;
}

i64 amount_asked(const Invocation& invocation, std::string_view option) {
    const std::string text = invocation.value(option);
    const auto hundredths = reports::parse_decimal(text, 2);
    if (hundredths > 0 && hundredths < 100'000'000'000'000) return *hundredths;
    throw std::runtime_error(fmt::format(
        "\"{}\" is not an amount; write one above 0 with at most two decimals, such as 1500 or 1500.50", text));
}

Status enter_grant(const Invocation& invocation) {
    return add_to_ledger(invocation, MessageType::add_grant, [&] {
        const Time now = calendar::now();
        const auto day_in = [&](const char* option) {
            return calendar::day_of(parse_date(invocation.value(option, "today"), now));
        };
        protocol::LedgerEntry entry{.account = invocation.value("ACCOUNT"),
                                    .tres = invocation.value("--tres"),
                                    .amount = amount_asked(invocation, "AMOUNT"),
                                    .day = day_in("--from"),
                                    .expires = invocation.has("--expires") ? day_in("--expires") : 0,
                                    .reference = invocation.value(reference_option.name),
                                    .note = invocation.value(note_option.name)};
        if (invocation.has("--tres") && entry.tres.empty()) throw std::runtime_error("--tres is empty");
        if (!entry.tres.empty() &&
            __builtin_mul_overflow(entry.amount, reports::seconds_per_hour(lower_case(entry.tres)) / 100,
                                   &entry.amount))
            throw std::runtime_error("the amount is too large");
        return protocol::GrantRequest{.grant = entry, .day_was_given = invocation.has("--from")};
    });
}

Status enter_refund(const Invocation& invocation) {
    return add_to_ledger(invocation, MessageType::add_refund, [&] {
        const NamedPeriod month =
            invocation.has("--month") ? parse_period(invocation.value("--month"), calendar::now()) : NamedPeriod();
        if (month.months != 1) throw std::runtime_error("--month takes one month, such as 2025-10");
        return protocol::RefundRequest{.job_id = invocation.number("--job", 1, no_val),
                                       .cluster = invocation.value(cluster_option.name),
                                       .month = month.first_day,
                                       .amount = invocation.has("--amount") ? amount_asked(invocation, "--amount") : 0,
                                       .reference = invocation.value(reference_option.name),
                                       .note = invocation.value(note_option.name)};
    });
}

Status enter_undoing(const Invocation& invocation) {
    return add_to_ledger(invocation, MessageType::undo_entry, [&] {
        return protocol::UndoRequest{.reference = invocation.value("REFERENCE"),
                                     .note = invocation.value(note_option.name)};
    });
}

}  // namespace

Command budget_grant() {
    return {"budget",
            "grant",
            "Give an account money, or hours of one TRES, for itself and those below it",
            "tallyctl budget grant physics 400 --from 2025-10-01 --expires 2026-10-01 --reference PO-4711",
            {
                {"ACCOUNT", "ACCOUNT", "Whose budget it is", true},
                {"AMOUNT", "AMOUNT", "In the currency of the rates, or with --tres in hours", true},
                {"--tres", "TRES", "Such as gres/gpu; memory counts in GiB-hours"},
                {"--from", "DATE", "The first day for which it pays; by default today"},
                {"--expires", "DATE", "The first day for which it no longer pays; by default never"},
                reference_option,
                note_option,
                rates_option,
            },
            enter_grant,
            Needs::only_daemon};
}

Command budget_refund() {
    return {"budget",
            "refund",
            "Give back what a closed month charged for a job, and never more",
            "tallyctl budget refund --job 106 --reference ticket-88",
            {
                {"--job", "ID", "With all its runs; for a task of an array, its JobIDRaw", true},
                {"--amount", "AMOUNT", "Only this much of the money, and no hours"},
                cluster_option,
                {"--month", "MONTH", "Only what ran in this month"},
                reference_option,
                note_option,
                rates_option,
            },
            enter_refund,
            Needs::only_daemon};
}

Command budget_undo() {
    return {"budget",
            "undo",
            "Take back a grant or a refund, by an opposite entry",
            "tallyctl budget undo PO-4711 --note 'wrong account'",
            {{"REFERENCE", "REFERENCE", "That of the entry", true}, note_option, rates_option},
            enter_undoing,
            Needs::only_daemon};
}

Command budget_ledger() {
    return {"budget",
            "ledger",
            "List every grant, charge, refund and expiry",
            "tallyctl budget ledger --account physics --format csv",
            {{"--account", "LIST", "Only the budgets that pay for these accounts, and those below them"}, rates_option},
            show_ledger,
            Needs::daemon};
}

}  // namespace tally::cli
