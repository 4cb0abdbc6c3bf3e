#include "protocol/hostlist.hpp"
#include "protocol/tres_text.hpp"
#include "tests/support/catch.hpp"

using namespace tally;
using namespace tally::protocol;

TEST_CASE("TRES are matched by whole id") {
    CHECK(find_tres("1001=2,1=8", 1) == 8);
    CHECK_FALSE(find_tres("1001=2,11=8", 1));
    CHECK(parse_tres(",1=-1,junk,2=,3=18446744073709551614") == std::vector<TresCount>{{1, infinite64}, {3, no_val64}});
    CHECK(format_tres({{1, 8}, {1001, infinite64}}) == "1=8,1001=18446744073709551615");
}

TEST_CASE("host lists expand in order, and keep their zeros") {
    CHECK(expand_hostlist("gpu[08-10,7],r[1-2]n[1,3]x login") ==
          std::vector<std::string>{"gpu08", "gpu09", "gpu10", "gpu7", "r1n1x", "r1n3x", "r2n1x", "r2n3x", "login"});
    CHECK(parse_node_index("0-3,7") == std::vector<IndexRange>{{0, 3}, {7, 7}});
}

TEST_CASE("a bad host list is refused with its cause") {
    CHECK_THROWS_WITH(expand_hostlist("gpu[1-2"), Containing("unmatched"));
    CHECK_THROWS_WITH(expand_hostlist("gpu[2-1]"), Containing("FIRST-LAST"));
    CHECK_THROWS_WITH(expand_hostlist("n[0-18446744073709551615]"), Containing("more than"));
}
