#include <fmt/core.h>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/commands/measures/question.hpp"
#include "cli/output/output.hpp"
#include "reports/billing/money.hpp"
#include "reports/billing/pricing.hpp"
#include "reports/measures/measures.hpp"

namespace tally::cli {
namespace {

using protocol::MessageType;

const std::vector<std::string> keys_of_jobs{"user", "account", "partition", "qos", "cluster", "day", "month"};

std::vector<Option> job_report_options(const std::string& usual_key) {
    std::vector<Option> options = with_choice_options(
        question_options("Any of user, account, partition, qos, cluster, day and month; by default " + usual_key));
    options.push_back(subaccounts_option);
    return options;
}

Cells joined(Cells first, const Cells& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Text share_cell(std::optional<double> share, bool table) {
    if (!share) return std::nullopt;
    return table ? fmt::format("{:.1f}%", 100 * *share) : fmt::format("{:.4f}", *share);
}

std::vector<std::string> utilization_tres(const Invocation& invocation, const protocol::UtilizationReport& report) {
    std::vector<std::string> shown;
    for (const std::string& word : invocation.list("--tres")) {
        const std::string name = reports::tres_named({.tres = report.tres}, word, "--tres").name;
        if (!report.groups.empty() && std::ranges::count(report.groups, name, &protocol::UtilizationGroup::tres) == 0)
            throw std::runtime_error(fmt::format("--tres: the usage tables hold no capacity of {} then", name));
        if (std::ranges::count(shown, name) == 0) shown.push_back(name);
    }
    if (!shown.empty()) return shown;
    for (const protocol::TresName& tres : report.tres) shown.push_back(tres.name);
    return shown;
}

Status show_utilization(const Invocation& invocation) {
    ReportSource source(invocation);
    const MeasureQuestion question(invocation, source, {"cluster", "day", "month"}, {"cluster"}, true);
    const auto report = source.ask(MessageType::get_utilization, question.query(), MessageType::got_utilization,
                                   reports::measure_utilization);
    MeasureQuestion::Answer answer{"TRES-hours, with memory in GiB,", report.until, report.limits, {{"tres"}}};
    for (const char* name : {"capacity", "allocated", "down", "planned_down", "idle", "planned"})
        answer.columns.push_back({question.is_table() ? name : name + std::string("_hours"), true});
    answer.columns.push_back({"utilization", true});
    for (const std::string& tres : utilization_tres(invocation, report)) {
        const auto cells_of = [&](const protocol::Capacity& of) {
            Cells cells{tres};
            for (const u64 seconds : {of.total(), of.allocated, of.down, of.planned_down, of.idle, of.planned})
                cells.emplace_back(reports::format_hours(tres, static_cast<i64>(seconds)));
            return joined(cells,
                          {share_cell(protocol::Share{0, of.allocated, of.total()}.ratio(), question.is_table())});
        };
        protocol::Capacity total;
        for (const protocol::UtilizationGroup& group : report.groups) {
            if (group.tres != tres) continue;
            answer.rows.push_back(joined(question.labels_of(group.key), cells_of(group.seconds)));
            total += group.seconds;
        }
        if (total.total() > 0) answer.totals.push_back(cells_of(total));
    }
    std::vector<std::string> gaps;
    for (const auto& [cluster, span] : report.gaps) {
        gaps.push_back(fmt::format(R"({{"cluster": {}, "from": "{}", "to": "{}"}})", json_text(cluster),
                                   calendar::format_zoned_time(span.start), calendar::format_zoned_time(span.end)));
    }
    answer.more_json = fmt::format(",\n  \"not_rolled_up\": [{}]", join(gaps, ", "));
    const Status status = question.print(answer);
    for (const protocol::UsageGap& gap : report.gaps) complain(gap_in_words(gap));
    return report.gaps.empty() ? status : Status::findings;
}

Status show_waits(const Invocation& invocation) {
    ReportSource source(invocation);
    const MeasureQuestion question(invocation, source, keys_of_jobs, {"partition"});
    const auto report =
        source.ask(MessageType::get_waits, question.query(), MessageType::got_waits, reports::measure_waits);
    const bool table = question.is_table();
    const auto cells_of = [&](const protocol::Waits& waits) {
        Cells cells{std::to_string(waits.jobs)};
        for (const u32 seconds : {waits.median, waits.p90, waits.longest}) {
            const std::string text = table ? format_duration(std::chrono::seconds(seconds)) : std::to_string(seconds);
            cells.push_back(waits.jobs ? text : Text());
        }
        return cells;
    };
    MeasureQuestion::Answer answer{"Waits of the jobs that started", report.until, report.limits, {{"jobs", true}}};
    for (const char* name : {"median", "p90", "longest"})
        answer.columns.push_back({table ? name : name + std::string("_seconds"), true});
    for (const auto& [key, waits] : report.groups)
        answer.rows.push_back(joined(question.labels_of(key), cells_of(waits)));
    answer.totals = {cells_of(report.total)};
    return question.print(answer);
}

Status show_efficiency(const Invocation& invocation) {
    ReportSource source(invocation);
    const MeasureQuestion question(invocation, source, keys_of_jobs, {"account"});
    const auto report = source.ask(MessageType::get_efficiency, question.query(), MessageType::got_efficiency,
                                   reports::measure_efficiency);
    const bool table = question.is_table();
    const auto cells_of = [&](const protocol::Efficiency& of) {
        Cells cells{std::to_string(of.jobs)};
        for (const protocol::Share& share : {of.cpu, of.memory, of.time, of.gpu})
            cells.push_back(share_cell(share.ratio(), table));
        for (const protocol::Share& share : {of.cpu, of.gpu})
            cells.push_back(share.jobs ? fmt::format("{:.3f}", static_cast<double>(share.wasted()) / 3.6e6) : Text());
        for (const protocol::Share& share : {of.cpu, of.memory, of.time, of.gpu}) {
            if (!table) cells.emplace_back(std::to_string(share.jobs));
        }
        return cells;
    };
    MeasureQuestion::Answer answer{"What was used of what they held, by the jobs that ended", report.until,
                                   report.limits};
    for (const char* name :
         {"jobs", "cpu_used", "memory_used", "time_used", "gpu_util", "wasted_cpu_hours", "wasted_gpu_hours"})
        answer.columns.push_back({name, true});
    for (const char* name : {"cpu_jobs", "memory_jobs", "time_jobs", "gpu_jobs"}) {
        if (!table) answer.columns.push_back({name, true});
    }
    for (const auto& [key, efficiency] : report.groups)
        answer.rows.push_back(joined(question.labels_of(key), cells_of(efficiency)));
    answer.totals = {cells_of(report.total)};
    return question.print(answer);
}

}  // namespace

Command report_utilization() {
    std::vector<Option> options = question_options("Any of cluster, day and month; by default cluster");
    options.push_back({"--tres", "LIST", "Such as cpu,gres/gpu:v100; by default all that have a capacity"});
    options.push_back(cluster_option);
    return {"report",
            "utilization",
            "Show the allocated, down and idle hours of whole clusters",
            "tallyctl report utilization 2025-Q4 --by month --tres gres/gpu",
            options,
            show_utilization,
            Needs::daemon};
}

Command report_wait() {
    return {"report",
            "wait",
            "Show how long jobs waited to start: the median, the 90th percentile and the longest",
            "tallyctl report wait last-month --by partition,qos",
            job_report_options("partition"),
            show_waits,
            Needs::daemon};
}

Command report_efficiency() {
    return {"report",
            "efficiency",
            "Show how much jobs used of the CPUs, memory, time and GPUs that they held, the most waste first",
            "tallyctl report efficiency last-month --by user",
            job_report_options("account"),
            show_efficiency,
            Needs::daemon};
}

}  // namespace tally::cli
