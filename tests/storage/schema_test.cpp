#include "tests/support/catch.hpp"
#include "tests/support/database.hpp"

using namespace tally;
using namespace tally::storage;

TEST_CASE_METHOD(testing::ClusterDatabase, "the schema is stock's 34 tables, and preparing it again is harmless") {
    CHECK(prepare_schema(db, {}) == std::vector<u32>{1});
    CHECK(db.value<int>(Sql("select count(*) from information_schema.tables"
                            " where table_schema = database() and table_name like '%\\_table'")) == 34);
    CHECK(stored_schema_version(db) == schema_version);
    CHECK(db.value<int>(Sql("select count(*) from tres_table")) == 9);
}

TEST_CASE_METHOD(testing::ScratchDatabase, "another schema version is refused with nothing changed") {
    db.execute(Sql("create table convert_version_table (version int)"));
    db.execute(Sql("insert into convert_version_table values (12)"));
    CHECK_THROWS_WITH(prepare_schema(db, {}), Containing("schema version 12") && Containing("version 16"));
    CHECK(db.column<std::string>(Sql("show tables")).size() == 1);
}

TEST_CASE_METHOD(testing::ClusterDatabase, "the view has a row for each job and TRES, by whole id") {
    db.execute(Sql("insert into tres_table (id, type, name) values (1001, 'gres', 'gpu'), (1002, 'gres', 'gpu:v100')"));
    db.execute(
        Sql("insert into v100_job_table (id_job, tres_alloc, tres_req)"
            " values (7, '1001=2,1002=2,1=8,3=18446744073709551614', '1=4,2=100,1001=2')"));
    CHECK(db.column<std::string>(Sql("select concat_ws(' ', tres, ifnull(allocated, '-'), ifnull(requested, '-'))"
                                     " from v100_job_tres order by id_tres")) ==
          std::vector<std::string>{"cpu 8 4", "mem - 100", "energy - -", "gres/gpu 2 2", "gres/gpu:v100 2 -"});
}
