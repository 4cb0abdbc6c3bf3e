#pragma once

#include <string>
#include <string_view>

namespace tally::protocol {

/// KangarooTwelve: KT128 of RFC 9861. Debian has no library for it.
std::string kt128(std::string_view message, std::string_view customization, std::size_t output_bytes);

}  // namespace tally::protocol
