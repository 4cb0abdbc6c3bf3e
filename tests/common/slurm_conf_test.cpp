#include "common/client/slurm_conf.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

using namespace tally;

TEST_CASE("the daemon is found in slurm.conf, whatever else that holds") {
    const test::Folder folder;
    std::ofstream(folder.path() / "slurm.conf") << "ClusterName=v100\r\n"
                                                   "#AccountingStorageHost=old\n"
                                                   "NodeName=n[1-2] Reason=\"a AccountingStoragePort=1\" \\\n CPUs=4\n"
                                                   "accountingstoragehost = dbd1 # the primary\n"
                                                   "AuthInfo=socket=/run/local\n"
                                                   "Include %c.conf\n";
    std::ofstream(folder.path() / "v100.conf")
        << "AccountingStorageBackupHost=dbd2 AccountingStoragePass=\\\n/run/global\n";
    const common::ClientSettings settings = common::read_slurm_conf(folder.path() / "slurm.conf");
    CHECK(settings.hosts == std::vector<std::string>{"dbd1", "dbd2"});
    CHECK(settings.port == 6819);
    CHECK(settings.auth.auth_info == "/run/global");
    CHECK(settings.auth.cluster == "v100");

    for (const char* bad : {"Include slurm.conf\n", "Include absent.conf\n", "AccountingStoragePort=many\n"}) {
        std::ofstream(folder.path() / "v100.conf") << bad;
        CHECK_THROWS_AS(common::read_slurm_conf(folder.path() / "slurm.conf"), std::runtime_error);
    }
}

TEST_CASE("slurm.conf may escape a #, and name its includes after the cluster") {
    const test::Folder folder;
    std::filesystem::create_directory(folder.path() / "v100");
    std::ofstream(folder.path() / "v100/v100.conf") << "AccountingStoragePort=6820";
    std::ofstream(folder.path() / "slurm.conf")
        << "ClusterName=V100\nAccountingStorageHost=a\\#b # c\nInclude %c/%c.conf\n";
    const common::ClientSettings settings = common::read_slurm_conf(folder.path() / "slurm.conf");
    CHECK(settings.hosts == std::vector<std::string>{"a#b"});
    CHECK(settings.port == 6820);
}
