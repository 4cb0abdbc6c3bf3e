#include <span>
#include <utility>

#include "storage/dump/insertion.hpp"
#include "storage/dump/share.hpp"
#include "tests/support/catch.hpp"

using namespace tally;

namespace {

storage::dump::Contents census_of(std::string_view text, std::size_t part_bytes) {
    storage::dump::Census census;
    storage::dump::for_each_part(
        [&] { return std::exchange(text, text.substr(std::min(part_bytes, text.size()))).substr(0, part_bytes); },
        [&](std::string_view part) { census.take(part); });
    return census.result();
}

}  // namespace

TEST_CASE("the rows of a dump are counted, however it is cut and whatever they hold") {
    constexpr std::string_view text = R"dump(/*M!999999\- enable the sandbox mode */
-- MariaDB dump

/*!40101 SET NAMES utf8mb4 */;
CREATE TABLE `a``b` (
);
INSERT INTO `a``b` VALUES (1,'),(\';\\'),(2,NULL);
INSERT INTO `a``b` (`x`, `y`) VALUES
(3,'-- Dump completed'),
(4,point(1,2));
DELIMITER ;;
/*!50003 CREATE*/ /*!50003 trigger t begin
-- a comment;;
INSERT INTO `a``b` VALUES (5,'by a trigger');
DELIMITER ;
end */;;
DELIMITER ;
CREATE TABLE `empty` (
);
/*!50001 CREATE ALGORITHM=UNDEFINED */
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
    const std::string view = "/*!50001 CREATE ALGORITHM=UNDEFINED */\n/*!50013 ";
    CHECK(without_definer(view + "DEFINER=`a b`@`%` SQL SECURITY INVOKER */") == view + " SQL SECURITY INVOKER */");
    CHECK(without_definer("/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 trigger t") ==
          "/*!50003 CREATE*/ /*!50017 */ /*!50003 trigger t");
    CHECK_FALSE(without_definer("INSERT INTO `a` VALUES\n(1,'/*!50013 DEFINER=`a`@`b` */')"));
}

TEST_CASE("importers share a dump by table, and add a cluster's plain indexes after its rows") {
    const std::string settings = "/*!40101 SET NAMES utf8mb4 */;\n";
    const std::string jobs = "DROP TABLE IF EXISTS `c_job_table`;\nCREATE TABLE `c_job_table` (\n  `a` int,\n";
    const std::string rows = ") ENGINE=InnoDB;\nINSERT INTO `c_job_table` VALUES (1);\n";
    const std::string trigger = "a trigger\nDROP TABLE IF EXISTS `own`;\nend;";
    const std::string own = "DROP TABLE IF EXISTS `own`;\nCREATE TABLE `own` (\n  `a` int,\n  KEY `k` (`a`)\n);\n";
    const std::string dump = settings + jobs + "  PRIMARY KEY (`a`),\n  KEY `k` (`a`),\n  KEY `l` (`a`)\n" + rows +
                             "DELIMITER ;;\n" + trigger + ";\nDELIMITER ;\n" + own +
                             "-- Final view structure for view `v`\nDROP TABLE IF EXISTS `v`;\n";
    const auto share_with = [&](std::size_t wanted) {
        std::string sql;
        storage::dump::Share share([&](std::size_t table) { return table == wanted; },
                                   [&](std::string_view statement) { sql.append(statement) += ";\n"; });
        std::string_view rest = dump;
        storage::dump::for_each_part([&] { return std::exchange(rest, {}); },
                                     [&](std::string_view part) { share.take(part); });
        const storage::dump::Remainder remainder = share.finish();
        CHECK(remainder.settings == std::vector<std::string>{"/*!40101 SET NAMES utf8mb4 */"});
        CHECK(remainder.views == std::vector<std::string>{"DROP TABLE IF EXISTS `v`"});
        return sql;
    };
    CHECK(share_with(0) == settings + jobs + "  PRIMARY KEY (`a`)\n" + rows + trigger +
                               "\nALTER TABLE `c_job_table` ADD KEY `k` (`a`), ADD KEY `l` (`a`);\n");
    CHECK(share_with(1) == settings + own);
    CHECK(share_with(2) == settings);
}

TEST_CASE("an INSERT is taken apart only if all its values are plain") {
    using storage::dump::parse_insertion;
    const auto insertion =
        parse_insertion("INSERT INTO `a``b` VALUES\n(-1.5e-7,'),(\\'\\\\\\n\\0',-7),\n(NULL,'',NULL)");
    REQUIRE(insertion);
    std::vector<Text> values;
    for (const auto& column : std::span(insertion->rows.columns()).first(2)) {
        for (std::size_t row = 0; row < insertion->rows.size(); ++row)
            values.push_back(column.nulls[row] ? Text() : std::string(column.texts[row], column.lengths[row]));
    }
    const auto& numbers = insertion->rows.columns().at(2);
    CHECK(static_cast<i64>(numbers.numbers.at(0)) == -7);
    CHECK(numbers.nulls == std::vector<char>{0, 1});
    CHECK(insertion->table == "a`b");
    CHECK(values == std::vector<Text>{"-1.5e-7", {}, std::string("),('\\\n\0", 7), ""});

    const std::string other = GENERATE("(0x41)", "(b'1')", "(_binary 'a')", "('it''s')", "(1),(2,3)", "(1,2),(3)", "()",
                                       "(1", "('a", "('a\\", "(1) ON DUPLICATE KEY UPDATE a = 1", "(1),");
    CHECK_FALSE(parse_insertion("INSERT INTO `a` VALUES " + other));
}
