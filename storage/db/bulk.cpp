#include "storage/db/bulk.hpp"

#include <bit>
#include <stdexcept>

namespace tally::storage {
namespace {

/// An indicator byte, and a number or a length.
constexpr std::size_t value_overhead_bytes = 10;

}  // namespace

Bulk::Column& Bulk::next_column(Column::Kind kind) {
    if (empty()) columns_.push_back({.kind = kind});
    if (next_column_ >= columns_.size() || columns_[next_column_].kind != kind) {
        throw std::logic_error("a row of a Bulk differs in shape from the first");
    }
    Column& column = columns_[next_column_++];
    column.nulls.push_back(0);
    open_row_bytes_ += value_overhead_bytes;
    return column;
}

void Bulk::add_number(Column::Kind kind, u64 bits) { next_column(kind).numbers.push_back(bits); }

void Bulk::add(double value) { add_number(Column::Kind::real, std::bit_cast<u64>(value)); }

void Bulk::add(std::string_view value) {
    Column& column = next_column(Column::Kind::text);
    column.texts.push_back(value.empty() ? "" : value.data());
    column.lengths.push_back(value.size());
    open_row_bytes_ += value.size();
}

void Bulk::end_row() {
    if (next_column_ != columns_.size()) throw std::logic_error("a row of a Bulk is shorter than the first");
    row_bytes_.push_back(std::exchange(open_row_bytes_, 0));
    next_column_ = 0;
}

}  // namespace tally::storage
