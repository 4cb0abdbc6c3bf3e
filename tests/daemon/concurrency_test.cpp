#include <future>
#include <latch>

#include "daemon/requests/worker_pool.hpp"
#include "daemon/services/admin_transaction.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/database.hpp"

using namespace tally;
using namespace tally::daemon;
using namespace std::chrono_literals;
using storage::Sql;

TEST_CASE("one user's tasks leave threads for another, and are refused past a bound") {
    std::latch release(1);
    std::promise<void> other_ran, last_ran;
    WorkerPool lane(3, 2, 2);
    for (int task = 0; task < 3; ++task) CHECK(lane.submit(1, [&] { release.wait(); }));
    CHECK(lane.submit(1, [&] { last_ran.set_value(); }));
    CHECK_FALSE(lane.submit(1, [] {}));
    CHECK(lane.submit(2, [&] { other_ran.set_value(); }));
    CHECK(other_ran.get_future().wait_for(30s) == std::future_status::ready);
    std::future<void> last = last_ran.get_future();
    CHECK(last.wait_for(0s) == std::future_status::timeout);
    release.count_down();
    CHECK(last.wait_for(30s) == std::future_status::ready);
}

namespace {

struct Writers : testing::ScratchDatabase {
    Writers() { db.execute(Sql("create table t (n int)")); }
    static void insert(AdminTransaction& open, int number) {
        open.apply([&] { open.change().db.execute(Sql("insert into t values (?)", number)); });
    }
    std::vector<int> stored() { return db.column<int>(Sql("select n from t order by n")); }

    storage::Pool pool{login};
};

}  // namespace

TEST_CASE_METHOD(Writers, "a refused request leaves no trace, and earlier ones are kept") {
    AdminLock admin_lock(1h, 1h);
    AdminTransaction open(admin_lock, pool, "root", "root");
    insert(open, 1);
    CHECK_THROWS(open.apply([&] {
        open.change().db.execute(Sql("insert into t values (2)"));
        protocol::append(open.change().updates, protocol::UpdateType::add_qos, protocol::Qos{});
        throw std::runtime_error("refused");
    }));
    CHECK(stored().empty());
    CHECK(open.commit().empty());
    CHECK(stored() == std::vector{1});
}

TEST_CASE_METHOD(Writers, "a second writer waits a bounded time, and is told for whom") {
    AdminLock admin_lock(100ms, 1h);
    const AdminTransaction first(admin_lock, pool, "ann", "ann at the prompt");
    CHECK_THROWS_WITH(AdminTransaction(admin_lock, pool, "bob", "bob"), Containing("ann at the prompt"));
}

TEST_CASE_METHOD(Writers, "a writer that has gone silent gives way, and its commit is reported as failed") {
    AdminLock admin_lock(1h, 100ms);
    AdminTransaction silent(admin_lock, pool, "ann", "ann");
    insert(silent, 1);
    AdminTransaction next(admin_lock, pool, "bob", "bob");
    insert(next, 2);
    next.commit();
    CHECK_THROWS_WITH(silent.commit(), Containing("nothing was stored"));
    CHECK(stored() == std::vector{2});
}
