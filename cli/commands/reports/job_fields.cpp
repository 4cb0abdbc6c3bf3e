#include "cli/commands/reports/job_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "cli/commands/reports/job_states.hpp"
#include "cli/commands/reports/report.hpp"
#include "cli/output/output.hpp"

namespace tally::cli {
namespace {

using protocol::JobLine;

Text state_cell(const JobLine& job, Format) { return job_state_name(job.state); }

Text number_if(bool known, u64 number) { return known ? Text(std::to_string(number)) : std::nullopt; }

template <auto member>
Text text_cell(const JobLine& job, Format) {
    return cell_or_null(job.*member);
}

template <auto member>
Text number_cell(const JobLine& job, Format) {
    return std::to_string(job.*member);
}

template <auto member>
Text seconds_cell(const JobLine& job, Format format) {
    return format == Format::table ? format_duration(std::chrono::seconds(job.*member)) : std::to_string(job.*member);
}

/// Slurm's marks for "never" lie at the top of 32 bits.
template <auto member>
Text time_cell(const JobLine& job, Format format) {
    if (job.*member <= 0 || job.*member >= no_val) return std::nullopt;
    return format == Format::table ? calendar::format_time(job.*member) : calendar::format_zoned_time(job.*member);
}

bool has_exit_code(const JobLine& job) { return job.start && job.end && job.exit_code < no_val; }

Text exit_code_cell(const JobLine& job, Format) {
    return number_if(has_exit_code(job), WIFEXITED(job.exit_code) ? WEXITSTATUS(job.exit_code) : 0);
}

Text signal_cell(const JobLine& job, Format) {
    return number_if(has_exit_code(job), WIFSIGNALED(job.exit_code) ? WTERMSIG(job.exit_code) : 0);
}

const std::vector<JobField>& all_job_fields() {
    static const std::vector<JobField> all{
        {{"cluster"}, text_cell<&JobLine::cluster>},
        {{"job_id", true}, number_cell<&JobLine::job_id>},
        {{"array_job_id", true},
         [](const JobLine& job, Format) { return number_if(job.array_job_id, job.array_job_id); }},
        {{"array_task_id", true},
         [](const JobLine& job, Format) { return number_if(job.array_task_id < no_val, job.array_task_id); }},
        {{"name"}, text_cell<&JobLine::name>},
        {{"user"}, text_cell<&JobLine::user>},
        {{"uid", true}, number_cell<&JobLine::uid>},
        {{"account"}, text_cell<&JobLine::account>},
        {{"partition"}, text_cell<&JobLine::partition>},
        {{"qos"}, text_cell<&JobLine::qos>},
        {{"wckey"}, text_cell<&JobLine::wckey>},
        {{"state"}, state_cell},
        {{"exit_code", true}, exit_code_cell},
        {{"signal", true}, signal_cell},
        {{"submit"}, time_cell<&JobLine::submit>},
        {{"eligible"}, time_cell<&JobLine::eligible>},
        {{"start"}, time_cell<&JobLine::start>},
        {{"end"}, time_cell<&JobLine::end>},
        {{"elapsed", true}, seconds_cell<&JobLine::elapsed>},
        {{"suspended", true}, seconds_cell<&JobLine::suspended>},
        {{"time_limit_minutes", true},
         [](const JobLine& job, Format) {
             return number_if(job.time_limit && job.time_limit < no_val, job.time_limit);
         }},
        {{"node_list"}, text_cell<&JobLine::nodes>},
        {{"nodes", true}, number_cell<&JobLine::node_count>},
        {{"cpus", true}, number_cell<&JobLine::cpus>},
        {{"memory_mb", true}, number_cell<&JobLine::memory>},
        {{"gpus", true}, number_cell<&JobLine::gpus>},
        {{"gpu_type"}, text_cell<&JobLine::gpu_types>},
        {{"gpu_util", true},
         [](const JobLine& job, Format) { return number_if(job.gpu_util != no_val, job.gpu_util); }},
        {{"tres"}, text_cell<&JobLine::tres>},
        {{"comment"}, text_cell<&JobLine::comment>},
        {{"admin_comment"}, text_cell<&JobLine::admin_comment>},
        {{"modified"}, time_cell<&JobLine::modified>},
    };
    return all;
}

}  // namespace

std::vector<JobField> job_fields(const std::vector<std::string>& names, Format format) {
    const std::vector<JobField>& all = all_job_fields();
    if (names.empty() && format != Format::table) return all;
    if (names.empty()) {
        return job_fields(
            {"job_id", "user", "account", "state", "start", "elapsed", "cpus", "gpus", "gpu_type", "gpu_util", "name"},
            format);
    }
    std::vector<JobField> chosen;
    for (const std::string& name : names) {
        const auto found = std::ranges::find_if(
            all, [&](const JobField& field) { return equal_ignoring_case(field.column.name, name); });
        if (found == all.end()) {
            std::vector<std::string> known;
            for (const JobField& field : all) known.push_back(field.column.name);
            throw std::runtime_error(
                fmt::format("there is no field \"{}\"; there are {}", name, fmt::join(known, ", ")));
        }
        chosen.push_back(*found);
    }
    return chosen;
}

}  // namespace tally::cli
