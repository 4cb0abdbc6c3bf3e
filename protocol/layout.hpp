#pragma once

#include "protocol/wire.hpp"

// For the files that hold layouts. Each defines `layout(auto& wire, Is<Record> auto& record)` and then says
// `template struct Codec<Record>;`. For a nested record from another file it says `extern template`.

namespace tally::protocol {

template <class T>
void Codec<T>::encode(Writer& wire, const T& record) {
    layout(wire, record);
}

template <class T>
void Codec<T>::decode(Reader& wire, T& record) {
    layout(wire, record);
}

}  // namespace tally::protocol
