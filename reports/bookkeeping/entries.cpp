#include "reports/bookkeeping/entries.hpp"

#include "base/text.hpp"
#include "reports/billing/books.hpp"
#include "reports/billing/money.hpp"
#include "reports/billing/month_sums.hpp"
#include "reports/billing/rate_checks.hpp"
#include "reports/billing/refusal.hpp"
#include "reports/bookkeeping/charges.hpp"
#include "storage/billing/ledger.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::reports {
namespace {

using protocol::BilledRun;
using protocol::EntryKind;
using protocol::LedgerAddition;
using protocol::LedgerEntry;

constexpr std::size_t reference_bytes_max = 100, note_bytes_max = 1000;
constexpr i64 grant_max = 10'000'000'000'000'000;
constexpr Day last_grant_day = 84'000;  // In 2199.

/// Takes the lock, and returns the operators' entries.
std::vector<LedgerEntry> open_ledger(storage::Change& change, const std::string& note) {
    if (note.size() > note_bytes_max) refuse("a note has at most {} bytes", note_bytes_max);
    storage::billing::lock_ledger(change);
    return storage::billing::read_manual_entries(change.db);
}

std::string reference_or(const std::string& given, const std::string& contents) {
    const std::string_view reference = trim(given);
    if (reference.size() > reference_bytes_max || lower_case(reference).starts_with(own_reference_prefix))
        refuse("a reference has at most {} bytes, and does not begin with \"{}\"", reference_bytes_max,
               own_reference_prefix);
    return reference.empty() ? std::string(own_reference_prefix) + contents : std::string(reference);
}

std::vector<LedgerEntry> entries_under(std::vector<LedgerEntry> entries, const std::string& reference) {
    std::erase_if(entries, [&](const LedgerEntry& entry) { return !equal_ignoring_case(entry.reference, reference); });
    return entries;
}

LedgerAddition repetition(const std::vector<LedgerEntry>& ledger, std::vector<LedgerEntry> earlier, bool is_same) {
    const LedgerEntry& first = earlier.front();
    if (!is_same) {
        refuse("the reference {} is taken, by entry {} of {}, which differs; see tallyctl budget ledger",
               first.reference, first.id, first.account);
    }
    if (std::ranges::count(ledger, first.reference, &LedgerEntry::undoes) > 0)
        refuse("{} was entered and then undone; to enter it again, give a new --reference", first.reference);
    return {true, std::move(earlier)};
}

LedgerAddition enter(storage::Change& change, std::vector<LedgerEntry> entries) {
    for (LedgerEntry& entry : entries) storage::billing::add_entry(change, entry);
    write_charges(change);
    return {false, std::move(entries)};
}

/// A job's runs in the closed months, each with the month of the invoice that holds it.
std::vector<std::pair<Day, BilledRun>> billed_runs(storage::Connection& db, const protocol::RefundRequest& request) {
    std::vector<std::pair<Day, BilledRun>> found;
    for (const auto& page : storage::billing::pages_near_job(db, request.job_id)) {
        if (!request.cluster.empty() && !equal_ignoring_case(page.cluster, request.cluster)) continue;
        if (request.month && page.run_month != request.month) continue;
        for (BilledRun& run : storage::billing::read_runs(db, page)) {
            if (run.job_id == request.job_id) found.emplace_back(page.month, std::move(run));
        }
    }
    if (found.empty())
        refuse("no closed month has charged job {}; a job is refunded once its month is closed", request.job_id);
    const BilledRun& first = found.front().second;
    for (const auto& [month, run] : found) {
        if (run.cluster != first.cluster || run.user != first.user)
            refuse("several jobs have had the id {}; choose one with --cluster or --month", request.job_id);
    }
    return found;
}

/// What each budget was charged for the runs, as refunds: one for each month in which they ran.
std::vector<LedgerEntry> charges_for(storage::Connection& db, const Books& books,
                                     const std::vector<std::pair<Day, BilledRun>>& runs) {
    struct Charged {
        Day day = 0;
        BilledRun priced;
        i64 seconds = 0;
    };
    std::map<std::pair<Books::Key, Day>, Charged> sums;
    const auto tres_names = storage::usage::tres_names(db);
    for (const auto& billed : runs) {
        const Day month = billed.first;
        const BilledRun& run = billed.second;
        const auto tree = storage::billing::read_closed_tree(db, month);
        const auto charged = [&](const std::string& tres, u32 day_of_month) -> Charged* {
            const Day day = month + static_cast<Day>(run.corrects ? 0 : day_of_month);
            const auto payer = books.payer(tree, run.account, tres, day);
            if (!payer) return nullptr;
            Charged& sum = sums[{*payer, run.corrects ? run.corrects : month}];
            sum.day = std::max(sum.day, day);
            return &sum;
        };
        for (const auto& item : run.items) {
            if (Charged* sum = charged("", item.day)) sum->priced.items.push_back(item);
        }
        for (const auto& use : run.uses) {
            if (Charged* sum = tres_names.contains(use.tres) ? charged(tres_names.at(use.tres), use.day) : nullptr)
                sum->seconds += use.seconds;
        }
    }
    const BilledRun& job = runs.front().second;
    std::vector<LedgerEntry> refunds;
    for (const auto& [what, sum] : sums) {
        const auto& [key, month] = what;
        refunds.push_back(
            {.account = key.first,
             .tres = key.second,
             .kind = EntryKind::refund,
             .amount = key.second.empty() ? cost_of(sum.priced) : sum.seconds,
             .day = sum.day,
             .subject = fmt::format("job {} on {} in {}", job.job_id, job.cluster, calendar::format_month(month))});
    }
    return refunds;
}

/// Keeps `amount` of the money, and none of the hours.
void limit_refunds(std::vector<LedgerEntry>& refunds, protocol::Cents amount, u32 job_id) {
    protocol::Cents rest = amount;
    for (LedgerEntry& refund : refunds) rest -= refund.amount = refund.tres.empty() ? std::min(refund.amount, rest) : 0;
    if (rest > 0) refuse("only {} of job {} is charged and not yet refunded", format_money(amount - rest), job_id);
    std::erase_if(refunds, [](const LedgerEntry& refund) { return refund.amount == 0; });
}

}  // namespace

LedgerAddition add_grant(storage::Change& change, const protocol::GrantRequest& request) {
    const LedgerEntry& asked = request.grant;
    const std::vector<LedgerEntry> ledger = open_ledger(change, asked.note);
    const Text account = storage::billing::read_account_tree(change.db).find(asked.account);
    if (!account) refuse("there is no account \"{}\"", asked.account);
    LedgerEntry grant{
        .account = *account, .amount = asked.amount, .day = asked.day, .expires = asked.expires, .note = asked.note};
    if (!asked.tres.empty()) {
        const auto tres_names = storage::usage::tres_names(change.db);
        grant.tres = tres_names.at(find_hourly_tres(tres_names, asked.tres, "--tres"));
    }
    if (grant.amount <= 0 || grant.amount > grant_max)
        refuse("a grant is more than 0, and at most {}", format_amount(grant.tres, grant_max));
    if (grant.day <= 0 || std::max(grant.day, grant.expires) > last_grant_day)
        refuse("a grant's dates lie between 1970 and 2199");
    grant.reference = reference_or(
        asked.reference,
        fmt::format("grant:{}:{}:{}{}{}", grant.account, format_amount(grant.tres, grant.amount),
                    calendar::format_day(grant.day), grant.expires ? ':' + calendar::format_day(grant.expires) : "",
                    grant.tres.empty() ? "" : ':' + grant.tres));
    if (auto earlier = entries_under(ledger, grant.reference); !earlier.empty()) {
        const auto contents = [&](const LedgerEntry& entry) {
            return std::tuple(entry.kind, entry.account, entry.tres, entry.amount, entry.expires,
                              request.day_was_given ? entry.day : 0);
        };
        const bool is_same = contents(earlier.front()) == contents(grant);
        return repetition(ledger, std::move(earlier), is_same);
    }
    if (grant.expires && grant.expires <= grant.day)
        refuse("the grant would expire on {}, and begins on {}", calendar::format_day(grant.expires),
               calendar::format_day(grant.day));
    if (const auto closed = storage::billing::closed_months(change.db); !closed.empty() && grant.day < closed.front())
        refuse("the books begin with {}, the first month that was closed, and so no grant can begin earlier",
               calendar::month_in_words(closed.front()));
    return enter(change, {grant});
}

LedgerAddition add_refund(storage::Change& change, const protocol::RefundRequest& request) {
    const std::vector<LedgerEntry> ledger = open_ledger(change, request.note);
    if (request.amount < 0) refuse("a refund is more than 0");
    const auto runs = billed_runs(change.db, request);
    const std::string job = fmt::format("job {} on {} in ", request.job_id, runs.front().second.cluster);
    const std::string reference =
        reference_or(request.reference, fmt::format("refund:{}:{}:{}:{}", runs.front().second.cluster, request.job_id,
                                                    calendar::format_month(runs.front().first),
                                                    request.amount ? format_money(request.amount) : "all"));
    if (auto earlier = entries_under(ledger, reference); !earlier.empty()) {
        protocol::Cents money = 0;
        for (const LedgerEntry& entry : earlier) money += entry.tres.empty() ? entry.amount : 0;
        const bool is_same = earlier.front().subject.starts_with(job) && (!request.amount || request.amount == money);
        return repetition(ledger, std::move(earlier), is_same);
    }

    std::vector<LedgerEntry> refunds = charges_for(change.db, Books(ledger), runs);
    std::erase_if(refunds, [](const LedgerEntry& refund) { return refund.amount <= 0; });
    if (refunds.empty()) refuse("no budget was charged for job {}", request.job_id);
    // A grant that was dated back may have moved the charge since, so a refund to any account counts.
    std::map<std::pair<std::string, std::string>, i64> refunded;
    for (const LedgerEntry& entry : ledger) refunded[{entry.subject, entry.tres}] += entry.amount;
    for (LedgerEntry& refund : refunds) {
        i64& earlier = refunded[{refund.subject, refund.tres}];
        const i64 covered = std::min(earlier, refund.amount);
        earlier -= covered;
        refund.amount -= covered;
        refund.reference = reference;
        refund.note = request.note;
    }
    std::erase_if(refunds, [](const LedgerEntry& refund) { return refund.amount == 0; });
    if (refunds.empty()) refuse("job {} has been refunded in full already", request.job_id);
    if (request.amount) limit_refunds(refunds, request.amount, request.job_id);
    return enter(change, std::move(refunds));
}

LedgerAddition undo_entry(storage::Change& change, const protocol::UndoRequest& request) {
    const std::vector<LedgerEntry> ledger = open_ledger(change, request.note);
    std::vector<LedgerEntry> entries = entries_under(ledger, std::string(trim(request.reference)));
    if (entries.empty() || !entries.front().undoes.empty())
        refuse("no grant or refund has the reference \"{}\"; see tallyctl budget ledger", request.reference);
    const std::string reference = fmt::format("{}undo:{}", own_reference_prefix, entries.front().id);
    if (auto earlier = entries_under(ledger, reference); !earlier.empty()) return {true, std::move(earlier)};
    for (LedgerEntry& entry : entries) {
        entry.amount = -entry.amount;
        entry.undoes = std::exchange(entry.reference, reference);
        entry.note = request.note;
    }
    return enter(change, std::move(entries));
}

}  // namespace tally::reports
