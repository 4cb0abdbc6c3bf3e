#include "cli/output/rows.hpp"

#include "tests/support/catch.hpp"

using namespace tally;

TEST_CASE("text in CSV is no formula and no escape") {
    const auto [text, cell] = GENERATE(table<std::string, std::string>({
        {"train-1 é", "train-1 é"},
        {"=1+1", "'=1+1"},
        {"  @SUM(A1)", "  '@SUM(A1)"},
        {"-2", "'-2"},
        {"\t=1", "\\x09=1"},
        {"a;+1", "\"a;'+1\""},
        {"a,\"b\"\n", "\"a,\"\"b\"\"\\x0a\""},
        {"\x1b[2J\xc2\x9b", "\\x1b[2J\\x9b"},
    }));
    CHECK(cli::csv_text(text) == cell);
}

TEST_CASE("text in JSON is plain ASCII") {
    CHECK(cli::json_text("a b") == "\"a b\"");
    CHECK(cli::json_text("\"\x1b\x7f\xc2\x9b\xff") == R"("\"\u001b\u007f\u009b\ufffd")");
}
