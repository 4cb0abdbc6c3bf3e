#include "cli/command.hpp"

namespace tally::cli {

Command rollup_status();
Command rollup_backfill();
Command rollup_verify();
Command purge();

std::vector<Command> commands() {
    return {
        rollup_status(),
        rollup_backfill(),
        rollup_verify(),
        purge(),
    };
}

std::string group_summary(const std::string& group) {
    const std::map<std::string, std::string> summaries{
        {"rollup", "Check and repair the usage tables"},
    };
    return summaries.at(group);
}

}  // namespace tally::cli
