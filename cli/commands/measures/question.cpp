#include "cli/commands/measures/question.hpp"

#include <fmt/core.h>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/arguments/dates.hpp"
#include "cli/commands/billing/terms.hpp"
#include "cli/output/output.hpp"

namespace tally::cli {
namespace {

Span span_asked(const Invocation& invocation, Time now) {
    const bool has_dates = invocation.has(from_option.name) || invocation.has(to_option.name);
    if (invocation.has(period_option.name)) {
        if (has_dates) throw std::runtime_error("give a PERIOD or --from and --to, but not both");
        return parse_period(invocation.value(period_option.name), now).span();
    }
    if (!invocation.has(from_option.name))
        throw std::runtime_error("give a PERIOD, such as 2025-10 or last-month, or else --from");
    const Span range = range_asked(invocation, now, {0, for_ever});
    if (range.start > now)
        throw std::runtime_error(fmt::format("--from {} lies in the future", calendar::format_time(range.start)));
    return range;
}

}  // namespace

std::vector<Option> question_options(const std::string& by_help) {
    return {{period_option.name, period_option.value, period_option.help},
            {from_option.name, "DATE", "In place of PERIOD: such as 2026-03-01 or now-7days"},
            {to_option.name, "DATE", "With --from: the end, which is not included; by default now"},
            {"--by", "LIST", by_help},
            {rates_option.name, "FILE", "The price list, for its zone; by default rates.toml beside slurm.conf"}};
}

MeasureQuestion::MeasureQuestion(const Invocation& invocation, ReportSource& source,
                                 const std::vector<std::string>& keys, const std::vector<std::string>& usual_keys,
                                 bool whole_hours)
    : format_(format_asked(invocation)), query_{protocol::report_version_with_below, choice_asked(invocation)} {
    for (const std::string& word : invocation.has("--by") ? invocation.list("--by") : usual_keys) {
        const std::string name = lower_case(word);
        if (std::ranges::count(keys, name) == 0)
            throw std::runtime_error(fmt::format("here --by takes {}, not \"{}\"", join(keys, ", "), word));
        if (std::ranges::count(keys_, name, &GroupingKey::name) == 0) keys_.push_back(grouping_key(name));
    }

    const Terms adopts_zone(invocation, source);
    const Time now = calendar::now();
    // The daemon stops at its own present, whatever this host's clock says.
    Span span = span_asked(invocation, now) & Span{0, now + 86'400};
    if (whole_hours) span = {calendar::floor(Period::hour, span.start), calendar::floor(Period::hour, span.end)};
    if (span.empty())
        throw std::runtime_error(
            fmt::format("the range {}; --to is not included", whole_hours ? "holds no whole hour" : "is empty"));
    group_query(query_, keys_, span);
}

Cells MeasureQuestion::labels_of(const protocol::GroupKey& group) const {
    return group_labels(keys_, group.labels, query_.bounds.at(group.period));
}

Status MeasureQuestion::print(const Answer& answer) const {
    const Time from = query_.bounds.front();
    if (format_ == Format::json) {
        fmt::print("{{\n  \"from\": \"{}\",\n  \"to\": \"{}\",\n  \"zone\": {}{}{},\n  \"rows\": ",
                   calendar::format_zoned_time(from), calendar::format_zoned_time(answer.until), json_text(zone_name()),
                   limits_as_json(answer.limits), answer.more_json);
    }
    std::vector<Column> columns;
    for (const GroupingKey& key : keys_) columns.push_back({std::string(key.name)});
    columns.insert(columns.end(), answer.columns.begin(), answer.columns.end());
    RowPrinter rows(format_, columns);
    for (const Cells& row : answer.rows) rows.add(row);
    if (is_table() && answer.rows.size() > answer.totals.size()) {
        for (Cells total : answer.totals) {
            total.insert(total.begin(), keys_.size(), "");
            total.front() = "(total)";
            rows.add(total);
        }
    }
    rows.finish();

    const std::string range =
        fmt::format("from {} to {}, {}", calendar::format_time(from), calendar::format_time(answer.until), zone_name());
    if (format_ == Format::json) {
        fmt::print(",\n  \"totals\": ");
        RowPrinter totals(format_, answer.columns);
        for (const Cells& total : answer.totals) totals.add(total);
        totals.finish();
        fmt::print("\n}}\n");
    } else if (is_table()) {
        fmt::print("{} {}.\n", answer.rows.empty() ? "Nothing to report" : '\n' + answer.subject, range);
    } else {
        complain("this is " + range);
    }
    return explain_limits(answer.limits);
}

std::string gap_in_words(const protocol::UsageGap& gap) {
    return fmt::format("the usage of cluster {} is not all rolled up between {} and {}; see tallyctl rollup status",
                       gap.cluster, calendar::format_time(gap.span.start), calendar::format_time(gap.span.end));
}

}  // namespace tally::cli
