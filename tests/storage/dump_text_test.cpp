#include <utility>

#include "storage/dump/text.hpp"
#include "tests/support/catch.hpp"

using namespace tally;

namespace {

storage::dump::Contents census_of(std::string_view text, std::size_t part_bytes) {
    storage::dump::Census census;
    storage::dump::for_each_line(
        [&] { return std::exchange(text, text.substr(std::min(part_bytes, text.size()))).substr(0, part_bytes); },
        [&](std::string_view line) { census.take(line); });
    return census.result();
}

}  // namespace

TEST_CASE("the rows of a dump are counted, however it is cut and whatever they hold") {
    constexpr std::string_view text = R"dump(CREATE TABLE `a``b` (
INSERT INTO `a``b` VALUES (1,'),(\';\\'),(2,NULL);
INSERT INTO `a``b` (`x`, `y`) VALUES
(3,'-- Dump completed'),
(4,point(1,2));
DELIMITER ;;
INSERT INTO `a``b` VALUES (5,'by a trigger');
DELIMITER ;
CREATE TABLE `empty` (
/*!50001 VIEW `v` AS select 1 */;
-- Dump completed on 2026-03-01
)dump";
    const auto contents = census_of(text, GENERATE(1, 7, 1000));
    CHECK(contents.rows_by_table == std::map<std::string, u64>{{"a`b", 4}, {"empty", 0}});
    CHECK(contents.views == std::set<std::string>{"v"});
    CHECK_THROWS(census_of(text.substr(0, text.find("DELIMITER")), 1000));
}

TEST_CASE("only views and triggers lose their definer") {
    using storage::dump::without_definer;
    CHECK(without_definer("/*!50013 DEFINER=`a b`@`%` SQL SECURITY INVOKER */\n") ==
          "/*!50013  SQL SECURITY INVOKER */\n");
    CHECK(without_definer("/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 trigger t") ==
          "/*!50003 CREATE*/ /*!50017 */ /*!50003 trigger t");
    CHECK_FALSE(without_definer("(1,'/*!50013 DEFINER=`a`@`b` */'),\n"));
}
