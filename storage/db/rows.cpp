#include "storage/db/rows.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "storage/db/statement.hpp"

namespace tally::storage {

Rows::Rows(std::shared_ptr<Statement> statement)
    : statement_(std::move(statement)), cells_(statement_->cells().data()), width_(statement_->cells().size()) {}

Rows::~Rows() {
    if (statement_) statement_->discard_rows();
}

bool Rows::next() { return statement_->fetch(); }

u64 Rows::to_integer(std::size_t column) const {
    if (cells_[column].kind == Cell::Kind::real) return static_cast<u64>(static_cast<i64>(cells_[column].real));
    return std::strtoull(std::string(view(column)).c_str(), nullptr, 10);  // SUM() gives a decimal, sent as text.
}

void Rows::load(std::size_t column, double& field) const {
    const Cell& cell = cells_[column];
    if (cell.null) {
        field = 0;
    } else if (cell.kind == Cell::Kind::integer) {
        field =
            cell.is_signed ? static_cast<double>(static_cast<i64>(cell.integer)) : static_cast<double>(cell.integer);
    } else {
        field = cell.kind == Cell::Kind::real ? cell.real : std::strtod(std::string(view(column)).c_str(), nullptr);
    }
}

void Rows::load(std::size_t column, std::string& field) const {
    const Cell& cell = cells_[column];
    if (cell.null || cell.kind == Cell::Kind::text) {
        field = view(column);
    } else if (cell.kind == Cell::Kind::real) {
        field = fmt::format("{}", cell.real);
    } else {
        field = cell.is_signed ? std::to_string(static_cast<i64>(cell.integer)) : std::to_string(cell.integer);
    }
}

}  // namespace tally::storage
