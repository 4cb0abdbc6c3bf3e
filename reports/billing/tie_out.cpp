#include "reports/billing/tie_out.hpp"

#include <fmt/core.h>
#include <set>

#include "reports/usage_sums.hpp"
#include "rollup/arithmetic.hpp"
#include "storage/usage/id_names.hpp"

namespace tally::reports {
namespace {

constexpr Time hour_seconds = 3600;

/// Bounds the rows in memory.
constexpr Time hours_read_at_once = 24;

void in_stretches(Span span, Time length, const auto& visit) {
    for (Time start = span.start; start < span.end; start += length) visit(span & Span{start, start + length});
}

void add_rows(auto& seconds, const storage::usage::UsageRows& rows, int sign) {
    for (const storage::usage::Row& row : rows) {
        if (row.series.tres != protocol::tres_id::energy)
            seconds[{row.series.id, row.series.tres}] += sign * static_cast<i64>(row.amounts.alloc);
    }
}

}  // namespace

using storage::usage::Subject;
using storage::usage::Table;

TieOut::TieOut(const Source& source, storage::reports::Scope scope, Span month)
    : source_(source),
      scope_(std::move(scope)),
      marks_(storage::usage::read_marks(source.db, scope_.cluster).value_or(storage::usage::Marks{})) {
    // The daemon's hours may begin half an hour from those of the rates' zone.
    const Time end = month.end <= source.now ? month.end : std::min({marks_[Period::hour], month.end, source.now});
    span_ = {calendar::ceil(Period::hour, month.start), calendar::floor(Period::hour, end)};
}

void TieOut::add(const storage::usage::Job& job) {
    const Span part = charged_part(job, span_, source_.settings.rules);
    if (part.empty()) return;
    auto& by_tres = of_jobs_[job.association];
    for (const protocol::TresCount& tres : job.tres) {
        if (is_counted_in_hours(tres)) by_tres[tres.id] += static_cast<i64>(rollup::use(job, tres, part));
    }
}

/// It takes the month or the whole days from their own tables, and only the rest from that of hours.
TieOut::Seconds TieOut::rolled_up() const {
    Seconds seconds;
    Span coarse{span_.end, span_.end};
    for (const Period period : {Period::month, Period::day}) {
        const Span whole{calendar::ceil(period, span_.start),
                         calendar::floor(period, std::min(span_.end, marks_[period]))};
        // With --database, this process's days need not be the daemon's, which the cluster's rows show.
        if (whole.empty() ||
            Table(scope_.cluster, Subject::cluster, period).read(source_.db, {whole.start, whole.start + 1}).empty())
            continue;
        add_rows(seconds, Table(scope_.cluster, Subject::association, period).read(source_.db, whole), 1);
        coarse = whole;
        break;
    }
    Table hours(scope_.cluster, Subject::association, Period::hour);
    for (const Span rest : {Span{span_.start, coarse.start}, Span{coarse.end, span_.end}})
        in_stretches(rest, hours_read_at_once * hour_seconds,
                     [&](Span part) { add_rows(seconds, hours.read(source_.db, part), 1); });
    return seconds;
}

/// The rollup shares the unused time of a reservation among its associations.
TieOut::Seconds TieOut::unused_reservations() const {
    Seconds seconds;
    in_stretches(span_, hours_read_at_once * hour_seconds, [&](Span part) {
        storage::usage::Records records{.reservations =
                                            storage::usage::read_reservations(source_.db, scope_.cluster, part)};
        if (records.reservations.empty()) return;
        std::set<u32> ids;
        for (const auto& reservation : records.reservations) ids.insert(reservation.id);
        for (const u32 id : ids)
            std::ranges::move(storage::usage::read_reserved_jobs(source_.db, scope_.cluster, id, part),
                              std::back_inserter(records.jobs));
        records.events = storage::usage::read_events(source_.db, scope_.cluster, part);
        const Periods hours(Period::hour, part);
        add_rows(seconds, rollup::hourly_usage(records, hours, source_.settings.rules)[Subject::association], 1);
        records.reservations.clear();
        add_rows(seconds, rollup::hourly_usage(records, hours, source_.settings.rules)[Subject::association], -1);
    });
    return seconds;
}

void TieOut::compare(protocol::MonthInvoice& invoice) {
    if (span_.empty()) return;
    const auto accounts = storage::reports::visible_associations(source_.db, scope_);
    Seconds excess = rolled_up();
    for (const auto& [association, by_tres] : of_jobs_) {
        for (const auto& [tres, seconds] : by_tres) excess[{association, tres}] -= seconds;
    }
    const auto agrees = [&](const auto& entry) {
        return entry.second == 0 || (scope_.viewer && !accounts.contains(entry.first.first));
    };
    std::erase_if(excess, agrees);
    if (excess.empty()) return;

    const std::string& cluster = scope_.cluster.str();
    const Seconds unused = unused_reservations();
    for (const auto& [key, seconds] : unused) excess[key] -= seconds;
    std::erase_if(excess, agrees);
    if (!unused.empty()) {
        invoice.notes.push_back(fmt::format(
            "sreport also counts the unused time of reservations on {}; only jobs are charged here", cluster));
    }
    const std::string remedy = fmt::format("sacctmgr rollup {} {}", calendar::format_day(invoice.first_day - 1),
                                           calendar::format_day(calendar::first_of_month(invoice.first_day, 1) + 1));
    if (!excess.empty() && marks_[Period::hour] < span_.end) {
        invoice.doubts.push_back(
            {fmt::format("the usage of {} is not rolled up yet, so the hours cannot be held against sreport's; run {}",
                         cluster, remedy)});
        return;
    }
    const auto tres_names = storage::usage::tres_names(source_.db);
    std::set<std::string> told;
    for (const auto& [key, seconds] : excess) {
        const auto [association, tres] = key;
        const std::string account = accounts.contains(association) ? accounts.at(association) : "root";
        const std::string name = tres_names.contains(tres) ? tres_names.at(tres) : fmt::format("TRES {}", tres);
        if (!told.insert(account).second) continue;
        invoice.doubts.push_back(
            {fmt::format("sreport has {} {} seconds of {} for {} (association {} on {}) than the jobs have; {}",
                         std::abs(seconds), seconds > 0 ? "more" : "fewer", name, account, association, cluster,
                         (seconds > 0 ? "load the archive of any purged jobs, or else run " : "run ") + remedy),
             account});
    }
}

}  // namespace tally::reports
