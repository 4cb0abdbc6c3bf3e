#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "daemon/config/values.hpp"
#include "daemon/database.hpp"

namespace tally::cli {
namespace {

void add_option(CLI::App& parser, const Option& option, Invocation& invocation) {
    std::string name = option.name;
    if (option.value.empty()) {
        parser.add_flag_callback(
                  name, [&invocation, name] { invocation.options[name]; }, option.help)
            ->required(option.required);
        return;
    }
    const auto store = [&invocation, name](const std::string& value) { invocation.options[name] = value; };
    CLI::Option* added = parser.add_option_function<std::string>(name, store, option.help);
    added->type_name(option.value)->required(option.required);
    const auto words = daemon::config::split(option.value, '|');
    if (words.size() > 1)
        added->check(CLI::IsMember(std::vector<std::string>(words.begin(), words.end())).description(""));
}

CLI::App* add_command(CLI::App& parent, const Command& command, Invocation& invocation) {
    CLI::App* parser = parent.add_subcommand(command.name, command.summary);
    parser->footer("Example:\n  " + command.example);
    for (const Option& option : command.options) add_option(*parser, option, invocation);
    parser->add_flag("--json", invocation.json, "Print the result as JSON");
    parser->add_option("--config", invocation.config_path, "The daemon's slurmdbd.conf")
        ->type_name("FILE")
        ->capture_default_str();
    parser->add_option("-o", invocation.overrides, "Override a setting; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    return parser;
}

Status run_command(const Command& command, const Invocation& invocation) {
    try {
        return command.run(invocation);
    } catch (const storage::DbError& error) {
        complain(daemon::explain(error, invocation.config()));
    } catch (const std::exception& error) {
        complain(error.what());
    }
    return Status::failed;
}

}  // namespace

int run(int count, const char* const* words) {
    Invocation invocation{.config_path = daemon::default_config_path()};
    CLI::App top("Looks after tallydbd's database. It works whether the daemon is up or not.", "tallyctl");
    top.set_version_flag("-V,--version", "tallyctl " TALLY_VERSION);
    top.footer("Exit status: 0 done, 1 a check found something, 2 failed.\nExample:\n  tallyctl rollup status");

    const std::vector<Command> all = commands();
    std::map<std::string, CLI::App*> groups{{"", &top}};
    std::vector<CLI::App*> parsers;
    for (const Command& command : all) {
        CLI::App*& group = groups[command.group];
        if (!group) {
            group = top.add_subcommand(command.group, group_summary(command.group));
            group->footer("Example:\n  " + command.example);
        }
        group->require_subcommand(0, 1);
        parsers.push_back(add_command(*group, command, invocation));
    }
    try {
        top.parse(count, words);
    } catch (const CLI::ParseError& error) {
        return static_cast<int>(top.exit(error) == 0 ? Status::ok : Status::failed);
    }
    for (std::size_t at = 0; at < all.size(); ++at) {
        if (parsers[at]->parsed()) return static_cast<int>(run_command(all[at], invocation));
    }
    std::cerr << top.help();
    return static_cast<int>(Status::failed);
}

}  // namespace tally::cli
