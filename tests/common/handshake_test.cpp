#include "common/client/handshake.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <future>

#include "protocol/messages.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"

namespace tally::common {

namespace {

using namespace protocol;

/// Answers `count` handshakes on a Unix socket with `code_for(version)`, and returns the versions that were offered.
std::future<std::vector<u16>> answer_handshakes(const std::string& path, std::size_t count, Code (*code_for)(u16)) {
    os::Descriptor listener(::socket(AF_UNIX, SOCK_STREAM, 0));
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    REQUIRE(::listen(listener.get(), 1) == 0);
    return std::async(std::launch::async, [=, socket = std::move(listener)] {
        std::vector<u16> offered;
        while (offered.size() < count && os::readable(socket.get(), std::chrono::seconds(60))) {
            const os::Descriptor client(::accept(socket.get(), nullptr, nullptr));
            std::array<char, 1024> bytes{};
            const auto size = static_cast<std::size_t>(::read(client.get(), bytes.data(), bytes.size()));
            offered.push_back(
                decode_envelope(split_packet(std::string_view(bytes.data(), size).substr(length_bytes)).body).version);
            client.write_all(frame(MessageType::rc, newest_version, ReturnCode{.code = code_for(offered.back())}),
                             "reply");
        }
        return offered;
    });
}

Version agreed_version(const std::string& path) {
    return connect_to_daemon([&] { return PeerConnection(path); }, {}, [](Envelope&) {}, std::chrono::seconds(60))
        .version;
}

}  // namespace

TEST_CASE("a handshake offers 24.11, and other versions only if that is refused") {
    const test::Folder folder;
    const std::string path = folder.path() / "socket";

    SECTION("a daemon that has dropped 24.11") {
        auto daemon = answer_handshakes(
            path, 2, [](u16 version) { return version == v24_11 ? Code::protocol_version : Code::success; });
        CHECK(agreed_version(path) == v26_05);
        CHECK(daemon.get() == std::vector<u16>{v24_11, v26_05});
    }
    SECTION("a daemon that takes none is told from one that is away") {
        auto daemon = answer_handshakes(path, offered_versions().size(), [](u16) { return Code::protocol_version; });
        CHECK_THROWS_AS(agreed_version(path), VersionsRefused);
    }
    SECTION("any other refusal is final") {
        auto daemon = answer_handshakes(path, 1, [](u16) { return Code::authentication; });
        CHECK_THROWS_AS(agreed_version(path), Error);
    }
}

}  // namespace tally::common
