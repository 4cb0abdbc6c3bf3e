#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/calendar.hpp"
#include "base/log.hpp"
#include "base/os/descriptor.hpp"
#include "base/text.hpp"
#include "cli/arguments/dates.hpp"
#include "cli/arguments/periods.hpp"
#include "cli/commands/reports/grouping.hpp"
#include "cli/commands/reports/named_range.hpp"
#include "cli/commands/reports/report.hpp"
#include "cli/commands/reports/report_source.hpp"
#include "cli/output/output.hpp"
#include "reports/billing/pricing.hpp"
#include "reports/usage.hpp"

namespace tally::cli {
namespace {

using protocol::TresName;
using protocol::UsageGroup;
using protocol::UsageReport;
using reports::Amount;
using reports::Section;

constexpr std::size_t share_bar_width = 20;

std::vector<GroupingKey> keys_asked(const Invocation& invocation) {
    std::vector<GroupingKey> keys;
    for (const std::string& name :
         invocation.has("--by") ? invocation.list("--by") : std::vector<std::string>{"account"}) {
        const auto is_it = [&](const GroupingKey& key) { return equal_ignoring_case(key.name, name); };
        const auto found = std::ranges::find_if(grouping_keys, is_it);
        if (found == grouping_keys.end())
            throw std::runtime_error(
                fmt::format("--by takes user, account, partition, qos, cluster, day and month, not \"{}\"", name));
        if (std::ranges::none_of(keys, is_it)) keys.push_back(*found);
    }
    return keys;
}

protocol::UsageReportQuery usage_query(const Invocation& invocation, const std::vector<GroupingKey>& keys) {
    const Time now = calendar::now();
    // The daemon stops at its own present, whatever this host's clock says.
    const Time day_ahead = now + 86'400;
    const std::optional<Span> named = named_range(invocation);
    if (!named && !invocation.has(from_option.name))
        throw std::runtime_error("--from is required, unless you name a period such as last-month");
    const auto [from, to] = range_asked(invocation, now, named.value_or(Span{0, for_ever}));
    if (from > now) throw std::runtime_error(fmt::format("--from {} lies in the future", calendar::format_time(from)));
    if (from == to) throw std::runtime_error("the range is empty; --to is not included");
    protocol::UsageReportQuery query{.choice = choice_asked(invocation)};
    query.version = version_for(query.choice);
    group_query(query, keys, {std::max<Time>(from, 0), std::min(to, day_ahead)});
    return query;
}

std::vector<TresName> tres_shown(const Invocation& invocation, const UsageReport& report,
                                 const std::map<u32, u64>& rates) {
    std::vector<TresName> shown;
    const auto show = [&](const TresName& tres) {
        if (std::ranges::count(shown, tres.id, &TresName::id) == 0) shown.push_back(tres);
    };
    for (const std::string& name : invocation.list("--tres")) {
        const TresName tres = reports::tres_named(report, name, "--tres");
        show(tres);
        for (const TresName& type : reports::priced_types_of(tres, report, rates))
            show(type);  // A type with a rate of its own bears part of the TRES's cost.
    }
    if (!shown.empty()) return shown;
    for (const TresName& tres : report.tres) {
        const bool usual = tres.name == "cpu" || tres.name == "gres/gpu" || tres.name.starts_with("gres/gpu:");
        if (usual || rates.contains(tres.id)) shown.push_back(tres);
    }
    return shown;
}

std::string hours_text(u64 seconds) {
    const reports::Money thousandths = (reports::Money{seconds} * 1000 + 1800) / 3600;
    return fmt::format("{}.{:03}", thousandths / 1000, static_cast<int>(thousandths % 1000));
}

using UnpricedSeconds = std::map<std::string, u64>;

/// With `--tres`, only what that asks for.
UnpricedSeconds unpriced_among(const Invocation& invocation, const UsageReport& report, const std::map<u32, u64>& rates,
                               const std::vector<Section>& sections) {
    if (rates.empty()) return {};
    UnpricedSeconds unpriced = reports::unpriced_gpu_seconds(report, rates);
    std::erase_if(unpriced, [&](const auto& entry) {
        return invocation.has("--tres") && std::ranges::none_of(sections, [&](const Section& section) {
                   return entry.first == section.tres || entry.first.starts_with(section.tres + ':');
               });
    });
    return unpriced;
}

std::vector<reports::Rate> rates_asked(const Invocation& invocation) {
    if (!invocation.has("--rates")) return {};
    const std::string file = invocation.value("--rates");
    if (lower_case(file).ends_with(".toml")) {
        throw std::runtime_error(fmt::format(
            "usage takes only a file of tres,rate lines; for {0}, run tallyctl invoice PERIOD --rates {0}", file));
    }
    return reports::parse_rates(os::read_file(file), file);
}

class UsagePrinter {
public:
    UsagePrinter(Format format, std::vector<GroupingKey> keys, const std::vector<Time>& bounds, bool priced)
        : format_(format), keys_(std::move(keys)), bounds_(bounds), priced_(priced) {}

    void print(const UsageReport& report, const std::vector<Section>& sections, const UnpricedSeconds& unpriced) const {
        reports::Money cost = 0;
        for (const Section& section : sections) cost += section.total.cost;
        if (format_ == Format::json) {
            fmt::print(
                "{{\n  \"from\": \"{}\",\n  \"to\": \"{}\",\n  \"zone\": {}{},\n  \"orphans\": {},\n  \"rows\": ",
                calendar::format_zoned_time(bounds_.front()), calendar::format_zoned_time(report.until),
                json_text(zone_), limits_as_json(report.limits), report.limits.orphans.count);
            print_rows(sections);
            fmt::print(",\n  \"totals\": ");
            RowPrinter totals(format_, amount_columns({}));
            for (const Section& section : sections) totals.add(amount_cells({}, section, section.total));
            totals.finish();
            if (priced_) print_unpriced(unpriced);
            return fmt::print("{}\n}}\n",
                              priced_ ? fmt::format(",\n  \"cost\": \"{}\"", reports::format_money(cost)) : "");
        }
        const bool any = print_rows(sections) > 0;
        if (format_ == Format::csv) return;
        fmt::print("{} from {} to {}, {}.{}\n", any ? "\nTRES-hours" : "No usage",
                   calendar::format_time(bounds_.front()), calendar::format_time(report.until), log::printable(zone_),
                   any && priced_ ? " Total cost: " + reports::format_money(cost) : "");
    }

private:
    static void print_unpriced(const UnpricedSeconds& unpriced) {
        fmt::print(",\n  \"unpriced\": ");
        RowPrinter rows(Format::json, {{"tres"}, {"hours", true}, {"seconds", true}});
        for (const auto& [tres, seconds] : unpriced) rows.add({tres, hours_text(seconds), std::to_string(seconds)});
        rows.finish();
    }

    std::size_t print_rows(const std::vector<Section>& sections) const {
        std::vector<Column> labels;
        for (const GroupingKey& key : keys_) labels.push_back({std::string(key.name)});
        RowPrinter rows(format_, amount_columns(labels));
        for (const Section& section : sections) {
            if (format_ == Format::table && rows.count() > 0 && !section.rows.empty()) rows.add({});
            for (const auto& [group, amount] : section.rows) rows.add(amount_cells(labels_of(*group), section, amount));
            if (format_ != Format::table || section.rows.size() < 2) continue;
            Cells total(keys_.size(), "");
            total.front() = "(total)";
            total = amount_cells(total, section, section.total);
            total.pop_back();
            rows.add(total);
        }
        rows.finish();
        return rows.count();
    }

    Cells labels_of(const UsageGroup& group) const {
        return group_labels(keys_, group.labels, bounds_.at(group.period));
    }

    /// An amount of money is text in JSON, since readers turn its numbers into floating point.
    std::vector<Column> amount_columns(std::vector<Column> columns) const {
        const bool table = format_ == Format::table, json = format_ == Format::json;
        columns.insert(columns.end(), {{"tres"}, {"hours", true}});
        if (!table) columns.push_back({"seconds", true});
        if (priced_) columns.insert(columns.end(), {{"priced_hours", true}, {"rate", !json}, {"cost", !json}});
        columns.push_back({"share", true});
        if (table) columns.push_back({""});
        if (format_ == Format::csv) columns.push_back({"zone"});
        return columns;
    }

    Cells amount_cells(Cells cells, const Section& section, const Amount& amount) const {
        const bool table = format_ == Format::table;
        cells.insert(cells.end(), {section.tres, hours_text(amount.seconds)});
        if (!table) cells.emplace_back(std::to_string(amount.seconds));
        if (priced_ && !section.rate) cells.resize(cells.size() + 3);
        if (section.rate)
            cells.insert(cells.end(), {hours_text(amount.priced_seconds), reports::format_rate(*section.rate),
                                       reports::format_money(amount.cost)});
        const double share =
            amount.seconds ? static_cast<double>(amount.seconds) / static_cast<double>(section.total.seconds) : 0;
        cells.emplace_back(table ? fmt::format("{:.1f}%", 100 * share) : fmt::format("{:.4f}", share));
        if (table) cells.emplace_back(std::string(std::lround(share * share_bar_width), '#'));
        if (format_ == Format::csv) cells.emplace_back(zone_);
        return cells;
    }

    Format format_;
    std::vector<GroupingKey> keys_;
    const std::vector<Time>& bounds_;
    bool priced_;
    std::string zone_ = zone_name();
};

Status show_usage(const Invocation& invocation) {
    const Format format = format_asked(invocation);
    const std::vector<GroupingKey> keys = keys_asked(invocation);
    const protocol::UsageReportQuery query = usage_query(invocation, keys);
    const std::vector<reports::Rate> written = rates_asked(invocation);

    const auto report = ReportSource(invocation)
                            .ask(protocol::MessageType::get_usage_report, query,
                                 protocol::MessageType::got_usage_report, reports::sum_usage);
    const std::map<u32, u64> rates = reports::rates_by_id(report, written, invocation.value("--rates"));
    std::vector<Section> sections;
    for (const TresName& tres : tres_shown(invocation, report, rates))
        sections.push_back(reports::section_for(tres, report, rates));
    const UnpricedSeconds unpriced = unpriced_among(invocation, report, rates, sections);
    UsagePrinter(format, keys, query.bounds, !rates.empty()).print(report, sections, unpriced);
    const Status status = explain_limits(report.limits);
    for (const auto& [tres, seconds] : unpriced) {
        complain(fmt::format("{0} hours of {1}{2} have no price; add a rate for {1}, which may be 0",
                             hours_text(seconds), tres, tres.find(':') == tres.npos ? " without a type" : ""));
    }
    return unpriced.empty() ? status : Status::findings;
}

}  // namespace

Command usage_report() {
    return {"",
            "usage",
            "Sum TRES-hours up to this second, over every run of each job",
            "tallyctl usage --from 2026-03-01 --by account,user --tres gres/gpu:v100",
            with_choice_options({
                named_range_option,
                {from_option.name, "DATE", from_option.help},
                {to_option.name, "DATE", "The end, which is not included; by default now"},
                {"--by", "LIST", "Any of user, account, partition, qos, cluster, day and month; by default account"},
                {"--tres", "LIST", "Such as cpu,gres/gpu:v100; by default CPUs, GPUs and whatever has a rate"},
                {"--rates", "FILE", "Price the hours, by lines such as gres/gpu:v100,0.90"},
                subaccounts_option,
            }),
            show_usage,
            Needs::daemon};
}

}  // namespace tally::cli
