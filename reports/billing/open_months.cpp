#include "reports/billing/open_months.hpp"

#include "reports/billing/rate_checks.hpp"
#include "reports/billing/refusal.hpp"
#include "reports/billing/tie_out.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::reports {
namespace {

std::set<u64> orphan_indexes(const Source& source, const storage::ClusterName& cluster, const PricingOptions& options) {
    std::set<u64> indexes;
    for (const storage::OpenRun& run :
         options.find_orphans ? options.find_orphans(cluster) : storage::open_runs(source.db, cluster, source.now)) {
        if (run.sign != storage::OrphanSign::none) indexes.insert(run.db_index);
    }
    return indexes;
}

void visit_in_ranges(storage::reports::Runs& runs, const storage::reports::Runs::Visitor& visit) {
    for (auto rest = runs.extent(); rest;) {
        const auto part = runs.first_part(*rest, storage::billing::page_runs_max);
        runs.for_each(visit, part);
        rest->first = part.last + 1;
        if (part.last == rest->last) rest.reset();
    }
}

void add_doubts_of_limits(const protocol::ReportLimits& limits, std::vector<protocol::Doubt>& doubts) {
    if (limits.waiting_since)
        doubts.push_back({"records wait in a journal, and are missing here; see tallyctl journal status"});
    if (limits.purged_before) {
        doubts.push_back({fmt::format("jobs that ended before {} were purged, and are missing here; load their archive",
                                      calendar::format_time(limits.purged_before))});
    }
}

}  // namespace

OpenMonths::OpenMonths(const Source& source) : source_(source) {
    if (!source.db.in_transaction()) snapshot_.emplace(source.db, storage::Transaction::Kind::snapshot);
    closed_ = storage::billing::closed_months(source.db);
    tree_ = storage::billing::read_account_tree(source.db);
}

storage::billing::MonthTerms OpenMonths::terms_for(protocol::Month month, const std::optional<protocol::Rates>& rates) {
    check_month(month);
    if (!rates) refuse("there are no rates; write rates.toml beside slurm.conf, or give --rates");
    if (!std::exchange(rates_checked_, true)) check_rates(source_, *rates, tree_);
    if (closed_.empty()) return {std::move(month), *rates};

    const auto last = storage::billing::read_terms(source_.db, closed_.back());
    const bool follows = month.first_day == calendar::first_of_month(closed_.back(), 1);
    if (rates->currency != last.rates.currency || (follows && month.span().start != last.month.span().end)) {
        refuse("{} was closed in {} and the zone {}, and {} must keep both", calendar::month_in_words(closed_.back()),
               last.rates.currency, last.rates.zone, rates->file);
    }
    return {std::move(month), *rates};
}

Tariff OpenMonths::tariff_for(const storage::billing::MonthTerms& terms, Time until) const {
    return {terms, tree_, storage::usage::tres_names(source_.db), source_.settings.rules, std::min(until, source_.now)};
}

void OpenMonths::visit_corrections(Day month, std::size_t months_max, RunDoubts& doubts,
                                   const BilledRunVisitor& visit) const {
    if (closed_.empty() || month != calendar::first_of_month(closed_.back(), 1)) return;
    for (const Day earlier : std::span(closed_).last(std::min(months_max, closed_.size())))
        for_each_correction(source_, earlier, tree_, doubts, visit);
}

PricedMonth OpenMonths::price(const storage::billing::MonthTerms& terms, const PricingOptions& options) const {
    Tariff tariff = tariff_for(terms, options.until);
    protocol::MonthInvoice invoice{terms.month.first_day, tariff.span(), terms.rates.zone, terms.rates.currency};
    MonthSums sums;
    RunDoubts doubts;
    const auto take = [&](const protocol::BilledRun& run) {
        sums.add(run);
        if (options.keep) options.keep(run);
    };
    visit_corrections(invoice.first_day, options.months_corrected_max, doubts, take);

    const protocol::JobChoice all_jobs;
    protocol::ReportLimits limits = source_.limits();
    invoice.tied_until = options.ties_out ? invoice.span.end : 0;
    for (const storage::ClusterName& cluster : source_.clusters(all_jobs)) {
        const storage::reports::Scope scope{cluster, all_jobs, source_.viewer};
        source_.note_purges(cluster, invoice.span, limits);
        const std::set<u64> orphans = orphan_indexes(source_, cluster, options);
        std::optional<TieOut> tie_out;
        if (options.ties_out) tie_out.emplace(source_, scope, terms.month.span());
        const auto visit = [&](const storage::reports::Run& run) {
            const protocol::BilledRun& billed = tariff.bill(run);
            if (billed.uses.empty()) return;
            take(billed);
            if (tie_out) tie_out->add(run.job);
            if (orphans.contains(run.db_index)) doubts.add_orphan(billed);
            if (!run.has_owner) doubts.add_ownerless(billed);
            doubts.add_unpriced(run, tariff.unpriced());
        };
        storage::reports::Runs runs(source_.db, scope, invoice.span, billing_labels);
        options.keep ? visit_in_ranges(runs, visit) : runs.for_each(visit);
        if (!tie_out) continue;
        tie_out->compare(invoice);
        invoice.tied_until = tie_out->span().empty() ? 0 : std::min(invoice.tied_until, tie_out->span().end);
    }
    if (!invoice.doubts.empty()) invoice.tied_until = 0;

    const std::vector<protocol::Doubt> of_runs = doubts.worded(invoice.currency);
    invoice.doubts.insert(invoice.doubts.begin(), of_runs.begin(), of_runs.end());
    add_doubts_of_limits(limits, invoice.doubts);
    std::ranges::copy(options.known_doubts, std::back_inserter(invoice.doubts));
    if (!source_.viewer) {
        std::ranges::move(tariff.notes_on_unused_partitions(), std::back_inserter(invoice.notes));
        if (!tree_.placed_twice.empty())
            invoice.notes.emplace_back(
                "some accounts have different parents on different clusters; the first cluster by name decides");
    }
    invoice.lines = sums.lines();
    return {std::move(invoice), sums.daily_use(tariff.tres_names())};
}

}  // namespace tally::reports
