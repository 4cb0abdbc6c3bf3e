#include "protocol/messages.hpp"

#include <algorithm>

#include "protocol/layout.hpp"

namespace tally::protocol {

void layout(auto& wire, Is<ReturnCode> auto& reply) {
    wire("comment", reply.comment);
    wire("flags", reply.flags);
    wire("code", reply.code);
    wire("info", reply.info);
}

void layout(auto& wire, Is<Fini> auto& fini) {
    wire("close", fini.close);
    wire("commit", fini.commit);
}

void layout(auto& wire, Is<Bitmap> auto& bitmap) {
    wire("size", bitmap.size);
    if (bitmap.size != no_val) wire("hex", bitmap.hex);
}

constexpr std::string_view hex_digits = "0123456789ABCDEF";

Bitmap make_bitmap(const std::vector<u32>& members, u32 size) {
    std::string hex(std::max<std::size_t>(1, (std::size_t{size} + 3) / 4), '0');
    for (const u32 member : members) {
        if (member >= size) continue;
        char& digit = hex[hex.size() - 1 - member / 4];
        digit = hex_digits[hex_digits.find(digit) | 1U << member % 4];
    }
    return {size, "0x" + hex};
}

template struct Codec<ReturnCode>;
template struct Codec<Fini>;
template struct Codec<Bitmap>;

}  // namespace tally::protocol
