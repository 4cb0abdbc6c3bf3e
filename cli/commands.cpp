#include "cli/command.hpp"

namespace tally::cli {

Command rollup_status();
Command rollup_backfill();
Command rollup_verify();
Command purge();
Command records_list();
Command records_replay();
Command database_accept_loss();

std::vector<Command> commands() {
    return {
        rollup_status(), rollup_backfill(), rollup_verify(),        purge(),
        records_list(),  records_replay(),  database_accept_loss(),
    };
}

std::string group_summary(const std::string& group) {
    const std::map<std::string, std::string> summaries{
        {"rollup", "Check and repair the usage tables"},
        {"records", "Deal with records that were set aside"},
        {"database", "Look after the database as a whole"},
    };
    return summaries.at(group);
}

}  // namespace tally::cli
