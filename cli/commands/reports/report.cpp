#include "cli/commands/reports/report.hpp"

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/output/output.hpp"

namespace tally::cli {
namespace {

std::string listed_examples(const protocol::Examples& examples) {
    const u64 more = examples.count - examples.first.size();
    return join(examples.first, ", ") + (more ? fmt::format(" and {} more", more) : "");
}

}  // namespace

std::vector<Option> with_choice_options(std::vector<Option> own) {
    own.push_back(cluster_option);
    own.push_back({"--user", "LIST", "Only these users, by name or uid"});
    own.push_back({"--account", "LIST", "Only these accounts, without those below them"});
    own.push_back({"--partition", "LIST", "Only these partitions"});
    own.push_back({"--qos", "LIST", "Only these QOS"});
    return own;
}

protocol::JobChoice choice_asked(const Invocation& invocation) {
    return {invocation.has(cluster_option.name) ? Text(invocation.value(cluster_option.name)) : std::nullopt,
            invocation.list("--user"),
            invocation.list("--account"),
            invocation.list("--partition"),
            invocation.list("--qos"),
            invocation.has(subaccounts_option.name)};
}

u16 version_for(const protocol::JobChoice& choice) {
    return choice.with_below ? protocol::report_version_with_below : protocol::report_version;
}

Format format_asked(const Invocation& invocation) {
    const std::string name = invocation.value("--format", invocation.json ? "json" : "table");
    if (invocation.json && name != "json") throw std::runtime_error("--json contradicts --format " + name);
    return name == "json" ? Format::json : name == "csv" ? Format::csv : Format::table;
}

std::string limits_as_json(const protocol::ReportLimits& limits) {
    return fmt::format(",\n  \"private_data\": {},\n  \"purged_before\": {},\n  \"waiting_since\": {}",
                       limits.private_data,
                       limits.purged_before ? json_text(calendar::format_zoned_time(limits.purged_before)) : "null",
                       limits.waiting_since ? json_text(calendar::format_zoned_time(limits.waiting_since)) : "null");
}

std::vector<std::string> doubts_in(const protocol::ReportLimits& limits) {
    std::vector<std::string> doubts;
    if (limits.waiting_since) {
        doubts.push_back(
            fmt::format("records have waited in a journal since {}, and are missing here; see tallyctl journal status",
                        calendar::format_time(limits.waiting_since)));
    }
    if (limits.orphans.count) {
        doubts.push_back(fmt::format(
            fmt::runtime(limits.orphans.count == 1
                             ? "job {} is an orphan, and counts here as if it still ran; run tallyctl orphans repair"
                             : "jobs {} are orphans, and count here as if they still ran; run tallyctl orphans repair"),
            listed_examples(limits.orphans)));
    }
    if (limits.purged_before) {
        doubts.push_back(
            fmt::format("jobs that ended before {} were purged, and are missing here; sreport still has their usage",
                        calendar::format_time(limits.purged_before)));
    }
    return doubts;
}

Status explain_limits(const protocol::ReportLimits& limits) {
    flush_output();
    if (limits.private_data)
        complain("under PrivateData, this shows only your jobs and the accounts that you coordinate");
    if (limits.left_out.count) {
        complain(fmt::format("this leaves out the accounts below those that you named: {}; add --with-subaccounts",
                             listed_examples(limits.left_out)));
    }
    const std::vector<std::string> doubts = doubts_in(limits);
    for (const std::string& doubt : doubts) complain(doubt);
    return doubts.empty() ? Status::ok : Status::findings;
}

}  // namespace tally::cli
