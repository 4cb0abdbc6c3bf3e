#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/recoders.hpp"

using namespace tally;
using namespace tally::protocol;

namespace {

using enum MessageType;
using testing::recoders;

struct Sample {
    Version version;
    MessageType type;
    std::string body;
};

void add_sample(std::vector<Sample>& samples, Version version, std::string_view bytes) {
    const Packet packet = split_packet(bytes);
    // A message with a header, to a controller, begins with its version.
    if (is_known_version(static_cast<u16>(packet.type))) {
        if (decode_envelope(bytes).type == persist_init) samples.push_back({version, persist_init, std::string(bytes)});
        return;
    }
    samples.push_back({version, packet.type, std::string(packet.body)});
    if (packet.type != send_mult_msg && packet.type != got_mult_msg) return;
    const auto batch = decode<Batch>(packet.body, version);
    for (const Bytes nested : items(batch.items)) add_sample(samples, version, nested.view);
}

std::vector<Sample> load_corpus() {
    std::vector<Sample> samples;
    for (const auto& [release, version] :
         std::map<std::string, Version>{{"24.11", v24_11}, {"25.05", v25_05}, {"25.11", v25_11}, {"26.05", v26_05}}) {
        std::ostringstream file;
        file << std::ifstream(std::filesystem::path(TESTS_DIR) / "corpus" / release / "frames").rdbuf();
        const std::string frames = file.str();
        for (Reader wire(frames, version); !wire.rest().empty();) add_sample(samples, version, wire.next<Bytes>().view);
    }
    return samples;
}

bool is_refused(const Sample& sample, std::size_t length) {
    try {
        recoders.at(sample.type)(std::string_view(sample.body).substr(0, length), sample.version);
    } catch (const DecodeError&) {
        return true;
    }
    return false;
}

}  // namespace

TEST_CASE("real frames decode, and encode again to the same bytes") {
    std::set<MessageType> seen;
    for (const Sample& sample : load_corpus()) {
        INFO(name(sample.type));
        REQUIRE(recoders.contains(sample.type));
        CHECK(recoders.at(sample.type)(sample.body, sample.version) == sample.body);
        seen.insert(sample.type);
    }
    for (const auto& [type, recoder] : recoders) {
        INFO(name(type));
        CHECK(seen.contains(type));
    }
}

TEST_CASE("a real frame cut short anywhere is refused") {
    for (const Sample& sample : load_corpus()) {
        std::size_t accepted = 0;
        for (std::size_t length = 0; length < sample.body.size(); ++length) accepted += !is_refused(sample, length);
        INFO(name(sample.type));
        CHECK(accepted == 0);
    }
}
