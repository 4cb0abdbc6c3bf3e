#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

namespace tally::storage {

/// Few enough that MariaDB looks each value of an IN list up by index.
inline constexpr std::size_t page_size = 512;

/// Calls `visit(page)` for each run of up to `size` values, in order.
template <class T>
void for_each_page(const std::vector<T>& values, auto visit, std::size_t size = page_size) {
    for (std::size_t at = 0; at < values.size(); at += size) {
        visit(std::span(values).subspan(at, std::min(size, values.size() - at)));
    }
}

/// The values for an IN list, with the last repeated up to a power of two, so that few statements need preparing.
template <class T>
std::vector<T> in_list(std::span<const T> page) {
    std::vector<T> list(page.begin(), page.end());
    if (!page.empty()) list.resize(std::bit_ceil(page.size()), page.back());
    return list;
}

}  // namespace tally::storage
