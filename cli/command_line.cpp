#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/output.hpp"
#include "common/config/database_login.hpp"

namespace tally::cli {
namespace {

CLI::Option* add_option(CLI::App& parser, const Option& option, Invocation& invocation) {
    const std::string& name = option.name;
    if (name == "--json") return parser.add_flag(name, invocation.json, option.help);
    if (name == "--config") return parser.add_option(name, invocation.config_path, option.help)->capture_default_str();
    if (name == "-o") return parser.add_option(name, invocation.overrides, option.help)->allow_extra_args(false);
    const auto store = [&invocation, name](const std::string& value) { invocation.options[name] = value; };
    if (option.value.empty()) return parser.add_flag_callback(name, [store] { store(""); }, option.help);
    if (!option.repeats) return parser.add_option_function<std::string>(name, store, option.help);
    return parser.add_option_function<std::string>(name, store, option.help)
        ->delimiter(',')
        ->multi_option_policy(CLI::MultiOptionPolicy::Join);
}

CLI::App* add_command(CLI::App& parent, const Command& command, Invocation& invocation) {
    CLI::App* parser = parent.add_subcommand(command.name, command.summary);
    parser->footer("Example:\n  " + command.example);
    for (const Option& option : command.all_options()) {
        // The parser would demand the DIR of `backup` from `backup verify` too.
        CLI::Option* added =
            add_option(*parser, option, invocation)->required(option.required && !option.stands_alone());
        if (!option.value.empty()) added->type_name(option.stands_alone() ? "" : option.value);
        if (!option.choices().empty()) added->check(CLI::IsMember(option.choices()).description(""));
    }
    return parser;
}

Status run_command(const Command& command, const Invocation& invocation) {
    try {
        for (const Option& option : command.options) {
            if (option.required && !invocation.has(option.name))
                throw std::runtime_error(fmt::format("{} is required, as in: {}", option.name, command.example));
        }
        const Status status = command.run(invocation);
        flush_output();
        return status;
    } catch (const storage::DbError& error) {
        complain(common::explain(error, invocation.config()));
    } catch (const std::exception& error) {
        complain(error.what());
    }
    return Status::failed;
}

}  // namespace

int run(int count, const char* const* words) {
    Invocation invocation{.config_path = common::default_config_path()};
    CLI::App top(program_summary, "tallyctl");
    top.set_version_flag("-V,--version", "tallyctl " TALLY_VERSION);
    const std::vector<Command> all = commands();
    top.footer(fmt::format("Exit status: {}.\nExample:\n  {}", exit_statuses, all.front().example));

    std::map<std::string, CLI::App*> parsers{{"", &top}};
    for (const Command& command : all) {
        CLI::App*& group = parsers[command.group];
        if (!group) {
            // A group of two words lies within that of the first, which the list names earlier.
            const std::size_t blank = command.group.rfind(' ');
            CLI::App* parent = blank == std::string::npos ? &top : parsers.at(command.group.substr(0, blank));
            group = parent->add_subcommand(command.group.substr(blank + 1), group_summary(command.group));
            group->footer("Example:\n  " + command.example);
        }
        group->require_subcommand(0, 1);
        parsers[command.path()] = add_command(*group, command, invocation);
    }
    try {
        top.parse(count, words);
    } catch (const CLI::ParseError& error) {
        return static_cast<int>(top.exit(error) == 0 ? Status::ok : Status::failed);
    }
    for (auto command = all.rbegin(); command != all.rend(); ++command) {
        if (parsers[command->path()]->parsed()) return static_cast<int>(run_command(*command, invocation));
    }
    std::cerr << top.help();
    return static_cast<int>(Status::failed);
}

}  // namespace tally::cli
