#pragma once

#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "storage/schema/clusters.hpp"
#include "storage/schema/prepare.hpp"

namespace tally::testing {

/// A database of the test's own in the lab's MariaDB, dropped afterwards.
class ScratchDatabase {
public:
    ScratchDatabase() : login(fresh_login()), db(login) {}
    ~ScratchDatabase() {
        try {
            storage::Connection(login).execute(storage::Sql("drop database ?", storage::Identifier(login.database)));
        } catch (const storage::DbError&) {  // The lab is thrown away anyway.
        }
    }

    storage::Login login;
    storage::Connection db;

private:
    static storage::Login fresh_login() {
        if (::access("/var/spool/slurm-lab/ready", F_OK) != 0) {
            throw std::runtime_error("this test needs the MariaDB of a lab: run it through scripts/test");
        }
        static int count = 0;
        storage::Login made{.host = "unix:/run/mysqld/mysqld.sock", .user = "root"};
        made.database = "slurm_test_" + std::to_string(::getpid()) + "_" + std::to_string(++count);
        storage::create_database(made);
        return made;
    }
};

/// With slurmdbd's tables, and the tables and row of cluster v100, which has no associations yet.
class ClusterDatabase : public ScratchDatabase {
public:
    ClusterDatabase() {
        storage::prepare_schema(db, {});
        storage::create_cluster_tables(db, cluster);
        db.execute(storage::Sql(
            "insert into cluster_table (creation_time, name, id, federation, fed_state) values (1, 'v100', 2, '', 0)"));
    }

    const storage::ClusterName cluster{"v100"};
};

}  // namespace tally::testing
