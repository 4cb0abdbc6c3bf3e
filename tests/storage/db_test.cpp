#include <thread>

#include "storage/db/pool.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/database.hpp"

using namespace tally;
using namespace tally::storage;

namespace {

struct Things : testing::ScratchDatabase {
    Things() { db.execute(Sql("create table t (id bigint unsigned primary key, n int, text longtext)")); }
    u64 count() { return db.value<u64>(Sql("select count(*) from t")).value(); }
};

Fault fault_in(const std::function<void()>& work) {
    try {
        work();
    } catch (const DbError& error) {
        return error.fault();
    }
    FAIL("no database error");
    return Fault::other;
}

}  // namespace

TEST_CASE("values are bound, and names are quoted") {
    const Sql statement("select ? from ? where a in (?) and ?", "it's", Identifier("a`b"), std::vector{1, 2},
                        Sql("b = ?", Text()));
    CHECK(statement.text() == "select ? from `a``b` where a in (?,?) and b = ?");
    CHECK(statement.values() == std::vector<Value>{"it's", i64{1}, i64{2}, {}});
    CHECK_THROWS_WITH(Identifier(std::string(65, 'x')), Containing("1 to 64 bytes"));
    CHECK_THROWS_WITH(ClusterName("a\"; drop"), Containing("cannot name a cluster"));
    CHECK_THROWS_WITH(Filter().any_number("id", List<std::string>({"1 or 1"})), Containing("not a number"));
}

TEST_CASE_METHOD(Things, "any value comes back as it went in") {
    const std::string text = "'; -- \\ \" ? 😀" + std::string(100'000, 'x');
    Bulk rows;
    rows.row(infinite64, std::optional<int>(-5), Text(text));
    rows.row(u64{1}, std::optional<int>(), Text());
    rows.row(u64{2}, std::optional<int>(0), Text(""));
    CHECK(db.execute(Sql("insert into t values (?, ?, ?)"), rows) == 3);

    CHECK(db.column<u64>(Sql("select id from t order by id")) == std::vector<u64>{1, 2, infinite64});
    CHECK(db.column<Text>(Sql("select text from t order by id")) == std::vector<Text>{std::nullopt, "", text});
    CHECK(db.value<int>(Sql("select sum(n) from t")) == -5);
    CHECK_FALSE(db.value<int>(Sql("select n from t where id = ?", 1)));
}

TEST_CASE_METHOD(Things, "a bulk is split into packets, and a row that fits none is bad data") {
    const std::string megabyte(1 << 20, 'x');
    Bulk rows;
    for (u64 id = 0; id < 9; ++id) rows.row(id, megabyte);
    CHECK(db.execute(Sql("insert into t (id, text) values (?, ?)"), rows) == 9);

    const std::string huge(db.value<u64>(Sql("select @@max_allowed_packet")).value(), 'x');
    CHECK(fault_in([&] { db.execute(Sql("insert into t (id, text) values (99, ?)", huge)); }) == Fault::bad_data);
    CHECK(count() == 9);
}

TEST_CASE_METHOD(Things, "a transaction that is not committed leaves nothing") {
    {
        const Transaction transaction(db);
        db.execute(Sql("insert into t (id) values (1)"));
    }
    CHECK(count() == 0);
}

TEST_CASE_METHOD(Things, "a search for text that latin1 lacks finds nothing and does not fail") {
    db.execute(Sql("create table old (name tinytext) character set latin1"));
    db.execute(Sql("insert into old values (?)", "é"));
    CHECK(db.value<int>(Sql("select count(*) from old where ?", text_in("name", {"训练"}))) == 0);
    CHECK(db.value<int>(Sql("select count(*) from old where ?", text_in("name", {"训练", "é"}))) == 1);
}

TEST_CASE_METHOD(Things, "a lock wait can be cancelled from another thread") {
    db.execute(Sql("insert into t (id) values (1)"));
    const Transaction holder(db);
    db.execute(Sql("update t set n = 1"));
    Connection waiter(login);
    const std::jthread canceller([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        waiter.cancel();
    });
    CHECK(fault_in([&] { waiter.execute(Sql("update t set n = ?", 2)); }) == Fault::unreachable);
    CHECK_FALSE(waiter.usable());
}

TEST_CASE_METHOD(Things, "an error that arrives in place of a row keeps its kind") {
    db.execute(Sql("insert into t (id) values (1)"));
    const Transaction holder(db);
    db.execute(Sql("update t set n = 1"));
    Connection waiter(login);
    waiter.limit_lock_waits(std::chrono::seconds(1));
    CHECK(fault_in([&] { waiter.stream(Sql("select id from t where id > ? for update", 0)).next(); }) ==
          Fault::conflict);
}

TEST_CASE_METHOD(Things, "the pool replaces a connection that the server dropped") {
    Pool pool(login);
    const auto id = [&] { return pool.acquire()->value<u64>(Sql("select connection_id()")).value(); };
    const u64 first = id();
    CHECK(id() == first);
    db.execute(Sql("kill connection ?", first));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    CHECK(id() != first);
}

TEST_CASE_METHOD(Things, "a call ends at its deadline, though the server is working on it") {
    Login hasty = login;
    hasty.call_time_max = std::chrono::seconds(1);
    Connection waiter(hasty);
    CHECK_THROWS_WITH(waiter.query(Sql("select sleep(?)", 20)), Containing("no reply within 1 s"));
    CHECK(waiter.gave_up());
    CHECK_FALSE(waiter.usable());
}
