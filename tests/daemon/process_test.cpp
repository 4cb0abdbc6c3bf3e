#include "common/config/database_login.hpp"
#include "common/state/set_aside.hpp"
#include "daemon/process/arguments.hpp"
#include "daemon/process/standby.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

using namespace tally;
using namespace tally::daemon;

namespace {

Arguments parse(std::vector<std::string> words) {
    std::vector<char*> pointers{const_cast<char*>("tallydbd")};
    for (std::string& word : words) pointers.push_back(word.data());
    return parse_arguments(static_cast<int>(pointers.size()), pointers.data());
}

}  // namespace

TEST_CASE("slurmdbd's flags are taken, and others are refused by name") {
    const Arguments given = parse({"-Dsvv", "-n", "-5", "-o", "DbdPort=1", "-oA=b"});
    CHECK((given.foreground && given.enter_log_folder));
    CHECK(given.verbosity == 2);
    CHECK(given.nice == -5);
    CHECK(given.overrides == std::vector<std::string>{"DbdPort=1", "A=b"});
    CHECK_THROWS_WITH(parse({"-x"}), "unknown option -x");
    CHECK_THROWS_WITH(parse({"-n", "4294967297"}), Containing("-20 to 19"));
    CHECK_THROWS_WITH(parse({"start"}), Containing("'start'"));
}

TEST_CASE("a host's role follows from its name") {
    const common::Config pair{.dbd_host = "db1.example.org", .dbd_backup_host = "db2"};
    CHECK(role_of("DB1", pair) == Role::primary);
    CHECK(role_of("db2.example.org", pair) == Role::standby);
    CHECK_THROWS_WITH(role_of("db3", pair), Containing("neither DbdHost"));
    CHECK(role_of("container", {.dbd_host = "db1"}) == Role::primary);
}

TEST_CASE("a record that is set aside twice is kept once, in format 1") {
    const test::Folder state;
    const common::SetAsideRecord record{"v100", protocol::v26_05, 7, "why", std::string("\5\x91\0", 3)};
    common::write_set_aside(state.path(), record);
    const auto file = common::write_set_aside(state.path(), record);
    CHECK(common::set_aside_files(state.path()) == std::vector{file});
    using namespace std::string_literals;
    CHECK(test::read_file(file) ==
          "tallydbd record 1\n\0\0\0\5v100\0\x2d\0\0\0\0\0\0\0\0\7\0\0\0\4why\0\0\0\0\3\5\x91\0"s);
    CHECK(common::read_set_aside(file).packet == record.packet);
    std::ofstream(file) << "tallydbd record 1\n";
    CHECK_THROWS_WITH(common::read_set_aside(file), Containing(file.string()));
}

TEST_CASE("the password script runs once in a token's life, and its failure is named without its output") {
    const test::Folder folder;
    const std::string script = folder.path() / "token", runs = folder.path() / "runs";
    const auto login_with = [&](const std::string& body) {
        std::ofstream(script) << "#!/bin/sh\necho >>" << runs << '\n' << body << '\n';
        std::filesystem::permissions(script, std::filesystem::perms::owner_all);
        return common::database_login({.storage_user = "slurm", .storage_pass_script = script});
    };
    const storage::Login login = login_with("echo hello; echo TOKEN=for-$SLURM_STORAGE_USER=x");
    CHECK(login.password() == "for-slurm=x");
    CHECK(login.password() == "for-slurm=x");
    CHECK(test::read_file(runs) == "\n");
    CHECK_THROWS_WITH(login_with("echo secret; exit 3").password(), Containing("status 3") && !Containing("secret"));
    CHECK_THROWS_WITH(login_with("echo secret").password(), Containing("TOKEN=") && !Containing("secret"));
}
