#include "protocol/k12.hpp"

#include <fmt/core.h>

#include "tests/support/catch.hpp"

using tally::protocol::kt128;

namespace {

std::string pattern(std::size_t size) {
    std::string bytes(size, '\0');
    for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i % 251);
    return bytes;
}

std::string hex(std::string_view bytes) {
    std::string text;
    for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return text;
}

std::string digest(std::string_view message, std::string_view customization = "") {
    return hex(kt128(message, customization, 32));
}

}  // namespace

TEST_CASE("KT128 gives the vectors of RFC 9861") {
    CHECK(digest("") == "1ac2d450fc3b4205d19da7bfca1b37513c0803577ac7167f06fe2ce1f0ef39e5");
    CHECK(hex(kt128("", "", 10032).substr(10000)) ==
          "e8dc563642f7228c84684c898405d3a834799158c079b12880277a1d28e2ff6d");
    CHECK(digest(pattern(1)) == "2bda92450e8b147f8a7cb629e784a058efca7cf7d8218e02d345dfaa65244a1f");
    CHECK(digest(pattern(17)) == "6bf75fa2239198db4772e36478f8e19b0f371205f6a9a93a273f51df37122888");
    CHECK(digest(pattern(289)) == "0c315ebcdedbf61426de7dcf8fb725d1e74675d7f5327a5067f367b108ecb67c");
    CHECK(digest(pattern(4913)) == "cb552e2ec77d9910701d578b457ddf772c12e322e4ee7fe417f92c758f0d59d0");
    CHECK(digest("", pattern(1)) == "fab658db63e94a246188bf7af69a133045f46ee984c56e3c3328caaf1aa1a583");
    CHECK(digest("\xff", pattern(41)) == "d848c5068ced736f4462159b9867fd4c20b808acc3d5bc48e0b06ba0a3762ec4");
}

TEST_CASE("KT128 gives the RFC's vectors in tree mode and at its edge") {
    CHECK(digest(pattern(83521)) == "8701045e22205345ff4dda05555cbb5c3af1a771c2b89baef37db43d9998b9fe");
    CHECK(digest(pattern(8191)) == "1b577636f723643e990cc7d6a659837436fd6a103626600eb8301cd1dbe553d6");
    CHECK(digest(pattern(8192)) == "48f256f6772f9edfb6a8b661ec92dc93b95ebd05a08a17b39ae3490870c926c3");
    CHECK(digest(pattern(8192), pattern(8189)) == "3ed12f70fb05ddb58689510ab3e4d23c6c6033849aa01e1d8c220a297fedcd0b");
    CHECK(digest(pattern(8192), pattern(8190)) == "6a7c1b6a5cd0d8c9ca943a4a216cc64604559a2ea45f78570a15253d67ba00ae");
}
