#include "protocol/k12.hpp"

#include <array>
#include <bit>
#include <utility>

#include "base/types.hpp"

namespace tally::protocol {
namespace {

using State = std::array<u64, 25>;

constexpr std::size_t rate_bytes = 168;
constexpr std::size_t chunk_bytes = 8192;
constexpr std::size_t chain_bytes = 32;

constexpr u8 single_node_domain = 0x07;
constexpr u8 leaf_domain = 0x0b;
constexpr u8 final_node_domain = 0x06;

// The last twelve of Keccak's round constants.
constexpr std::array<u64, 12> round_constants{
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

void theta(State& lanes) {
    std::array<u64, 5> parity{};
    for (std::size_t i = 0; i < lanes.size(); ++i) parity[i % 5] ^= lanes[i];
    for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] ^= parity[(i + 4) % 5] ^ std::rotl(parity[(i + 1) % 5], 1);
}

void rho_pi(State& lanes) {
    std::size_t x = 1;
    std::size_t y = 0;
    u64 moving = lanes[1];
    for (int step = 0; step < 24; ++step) {
        x = std::exchange(y, (2 * x + 3 * y) % 5);
        moving = std::exchange(lanes[x + 5 * y], std::rotl(moving, (step + 1) * (step + 2) / 2 % 64));
    }
}

void chi(State& lanes) {
    const State old = lanes;
    for (std::size_t row = 0; row < lanes.size(); row += 5) {
        for (std::size_t x = 0; x < 5; ++x) lanes[row + x] ^= ~old[row + (x + 1) % 5] & old[row + (x + 2) % 5];
    }
}

void permute(State& lanes) {
    for (const u64 constant : round_constants) {
        theta(lanes);
        rho_pi(lanes);
        chi(lanes);
        lanes[0] ^= constant;
    }
}

std::string turbo_shake(std::string_view input, u8 domain, std::size_t output_bytes) {
    State lanes{};
    const auto mix = [&](std::size_t position, u8 byte) { lanes[position / 8] ^= u64{byte} << position % 8 * 8; };
    std::size_t position = 0;
    for (const char byte : input) {
        mix(position, static_cast<u8>(byte));
        position = (position + 1) % rate_bytes;
        if (position == 0) permute(lanes);
    }
    mix(position, domain);
    mix(rate_bytes - 1, 0x80);

    std::string output;
    while (output.size() < output_bytes) {
        position = output.size() % rate_bytes;
        if (position == 0) permute(lanes);
        output += static_cast<char>(lanes[position / 8] >> position % 8 * 8);
    }
    return output;
}

/// A number in as few big-endian bytes as it needs, then how many those were.
std::string length_encode(std::size_t number) {
    std::string bytes;
    for (; number > 0; number >>= 8) bytes.insert(bytes.begin(), static_cast<char>(number));
    return bytes + static_cast<char>(bytes.size());
}

}  // namespace

std::string kt128(std::string_view message, std::string_view customization, std::size_t output_bytes) {
    const std::string input = std::string(message).append(customization) + length_encode(customization.size());
    if (input.size() <= chunk_bytes) return turbo_shake(input, single_node_domain, output_bytes);

    std::string final_node = input.substr(0, chunk_bytes).append(1, '\3').append(7, '\0');
    std::size_t leaves = 0;
    for (std::size_t start = chunk_bytes; start < input.size(); start += chunk_bytes, ++leaves) {
        final_node += turbo_shake(std::string_view(input).substr(start, chunk_bytes), leaf_domain, chain_bytes);
    }
    return turbo_shake(final_node + length_encode(leaves) + "\xff\xff", final_node_domain, output_bytes);
}

}  // namespace tally::protocol
