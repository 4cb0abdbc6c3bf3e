#include "base/text.hpp"

#include "base/types.hpp"
#include "tests/support/catch.hpp"

namespace tally {

TEST_CASE("split keeps empty pieces, and a list drops them") {
    CHECK(split(",a,,b,", ',') == std::vector<std::string_view>{"", "a", "", "b", ""});
    CHECK(list_items(",a,,b,") == std::vector<std::string>{"a", "b"});
    CHECK(join({"", "a", "b"}, ", ") == ", a, b");
}

TEST_CASE("trimming and comparing leave other bytes alone") {
    CHECK(trim(" \ta b\r\n") == "a b");
    CHECK(trim(" \t").empty());
    CHECK(lower_case("GPU:Ä") == "gpu:Ä");
    CHECK(equal_ignoring_case("Root", "rOOT"));
    CHECK_FALSE(equal_ignoring_case("root", "root "));
    CHECK(contains_ignoring_case("a,EnableIPv6", "enableipv6"));
}

TEST_CASE("an integer is the whole text, and fits its type") {
    CHECK(parse_integer<int>("-20") == -20);
    CHECK(parse_integer<u16>("ffff", 16) == 65535);
    for (const char* text : {"", " 1", "1 ", "+1", "-1", "1x", "65536"}) CHECK_FALSE(parse_integer<u16>(text));
}

}  // namespace tally
