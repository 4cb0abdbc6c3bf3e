#include "storage/db/statement.hpp"

#include <atomic>

#include "base/text.hpp"
#include "storage/db/error.hpp"

namespace tally::storage {
namespace {

using Cell = Rows::Cell;

constexpr std::size_t first_text_buffer_bytes = 256;
constexpr std::size_t kept_text_buffer_bytes = 16 << 10;

/// Estimates, for `Statement::bytes_of_all`.
constexpr std::size_t bytes_per_statement = 8 << 10;
constexpr std::size_t bytes_per_column = 1 << 10;
std::atomic<std::size_t> bytes_of_all_statements = 0, count_of_all_statements = 0;

struct ValueBinder {
    MYSQL_BIND& bind;

    void point(enum_field_types type, const void* data) const {
        bind.buffer_type = type;
        bind.buffer = const_cast<void*>(data);
    }
    void operator()(std::monostate) const { point(MYSQL_TYPE_NULL, nullptr); }
    void operator()(const i64& value) const { point(MYSQL_TYPE_LONGLONG, &value); }
    void operator()(const double& value) const { point(MYSQL_TYPE_DOUBLE, &value); }
    void operator()(const u64& value) const {
        point(MYSQL_TYPE_LONGLONG, &value);
        bind.is_unsigned = 1;
    }
    void operator()(const std::string& value) const {
        point(MYSQL_TYPE_STRING, value.data());
        bind.buffer_length = value.size();
    }
};

MYSQL_BIND bind_value(const Bulk::Column& column, std::size_t row) {
    using Kind = Bulk::Column::Kind;
    MYSQL_BIND bind{};
    bind.is_null = const_cast<char*>(&column.nulls[row]);
    if (column.kind == Kind::text) {
        bind.buffer_type = MYSQL_TYPE_STRING;
        bind.buffer = const_cast<char*>(column.texts[row]);
        bind.length = const_cast<unsigned long*>(&column.lengths[row]);
    } else {
        bind.buffer_type = column.kind == Kind::real ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_LONGLONG;
        bind.buffer = const_cast<u64*>(&column.numbers[row]);
        bind.is_unsigned = static_cast<my_bool>(column.kind == Kind::unsigned_integer);
    }
    return bind;
}

MYSQL_BIND bind_array(const Bulk::Column& column, std::size_t first_row) {
    static_assert(STMT_INDICATOR_NONE == 0 && STMT_INDICATOR_NULL == 1);
    MYSQL_BIND bind = bind_value(column, first_row);
    bind.u.indicator = std::exchange(bind.is_null, nullptr);
    if (column.kind == Bulk::Column::Kind::text) bind.buffer = const_cast<const char**>(&column.texts[first_row]);
    return bind;
}

Cell::Kind kind_of(enum_field_types type) {
    switch (type) {
        case MYSQL_TYPE_TINY:
        case MYSQL_TYPE_SHORT:
        case MYSQL_TYPE_INT24:
        case MYSQL_TYPE_LONG:
        case MYSQL_TYPE_LONGLONG: return Cell::Kind::integer;
        case MYSQL_TYPE_FLOAT:
        case MYSQL_TYPE_DOUBLE: return Cell::Kind::real;
        default: return Cell::Kind::text;
    }
}

MYSQL_BIND bind_cell(Cell& cell) {
    MYSQL_BIND bind{};
    bind.is_null = &cell.null;
    bind.error = &cell.truncated;
    bind.length = &cell.length;
    bind.is_unsigned = static_cast<my_bool>(!cell.is_signed);
    if (cell.kind == Cell::Kind::text) {
        bind.buffer_type = MYSQL_TYPE_STRING;
        bind.buffer = cell.buffer.data();
        bind.buffer_length = cell.buffer.size();
    } else if (cell.kind == Cell::Kind::real) {
        bind.buffer_type = MYSQL_TYPE_DOUBLE;
        bind.buffer = &cell.real;
    } else {
        bind.buffer_type = MYSQL_TYPE_LONGLONG;
        bind.buffer = &cell.integer;
    }
    return bind;
}

bool has_non_ascii_text(const MYSQL_BIND& parameter) {
    if (parameter.buffer_type != MYSQL_TYPE_STRING || (parameter.is_null && *parameter.is_null)) return false;
    const std::size_t length = parameter.length ? *parameter.length : parameter.buffer_length;
    return !is_ascii({static_cast<const char*>(parameter.buffer), length});
}

/// MySQL refuses a parameter that its column's character set cannot hold. Inside concat() it treats one as it does
/// slurmdbd's literals, and stores '?' for such characters. That can cost an index, so ASCII is left alone.
std::string with_lenient_text(std::string_view statement, const std::vector<MYSQL_BIND>& parameters) {
    std::string lenient;
    auto parameter = parameters.begin();
    char quote = 0;
    for (const char each : statement) {
        if (each == quote) {
            quote = 0;
        } else if (!quote && (each == '`' || each == '\'')) {
            quote = each;
        }
        if (each == '?' && !quote && has_non_ascii_text(*parameter++)) {
            lenient += "concat(?)";
        } else {
            lenient += each;
        }
    }
    return lenient;
}

}  // namespace

Statement::Statement(MYSQL* connection, Watch& watch, std::string text)
    : connection_(connection), watch_(watch), text_(std::move(text)), handle_(nullptr, Close{&watch}) {
    prepare(text_);
    bytes_ = bytes_per_statement + 2 * text_.size() + bytes_per_column * mysql_stmt_field_count(handle_.get()) +
             sizeof(MYSQL_BIND) * mysql_stmt_param_count(handle_.get());
    bytes_of_all_statements += bytes_;
    ++count_of_all_statements;
}

Statement::~Statement() {
    bytes_of_all_statements -= bytes_;
    --count_of_all_statements;
}

std::size_t Statement::bytes_of_all() { return bytes_of_all_statements; }

std::size_t Statement::count_of_all() { return count_of_all_statements; }

void Statement::Close::operator()(MYSQL_STMT* handle) const {
    const Watch::Call call(*watch);
    mysql_stmt_close(handle);
}

void Statement::prepare(const std::string& text) {
    handle_.reset();
    const Watch::Call call(watch_);
    handle_.reset(mysql_stmt_init(connection_));
    if (!handle_) throw watch_.error(mysql_errno(connection_), mysql_error(connection_));
    check(mysql_stmt_prepare(handle_.get(), text.data(), text.size()) != 0);
}

void Statement::check(bool failed) const {
    if (!failed) return;
    // An error that arrives in place of a row is left on the connection.
    MYSQL* connection = handle_->mysql;
    if (mysql_stmt_errno(handle_.get()) == 0 && connection)
        throw watch_.error(mysql_errno(connection), mysql_error(connection));
    throw watch_.error(mysql_stmt_errno(handle_.get()), mysql_stmt_error(handle_.get()));
}

/// The server hears nothing of the use of buffered rows, so that is no call, and pings go on meanwhile.
auto Statement::using_rows(const auto& work) {
    if (is_buffered_) {
        const std::scoped_lock turn(watch_.turn());
        return work();
    }
    const Watch::Call call(watch_);
    return work();
}

void Statement::run(std::vector<MYSQL_BIND>& parameters, unsigned array_size) {
    if (is_lenient_) prepare(text_);
    is_lenient_ = false;
    try {
        bind_and_execute(parameters, array_size);
    } catch (const DbError& error) {
        if (error.number() != error_parameter_conversion || array_size > 0) throw;
        is_lenient_ = true;
        prepare(with_lenient_text(text_, parameters));
        bind_and_execute(parameters, array_size);
    }
}

void Statement::bind_and_execute(std::vector<MYSQL_BIND>& parameters, unsigned array_size) {
    if (parameters.size() != mysql_stmt_param_count(handle_.get())) {
        throw std::logic_error("a statement's values do not match its placeholders");
    }
    const Watch::Call call(watch_);
    check(mysql_stmt_attr_set(handle_.get(), STMT_ATTR_ARRAY_SIZE, &array_size) != 0);
    if (!parameters.empty()) check(mysql_stmt_bind_param(handle_.get(), parameters.data()) != 0);
    check(mysql_stmt_execute(handle_.get()) != 0);
}

void Statement::execute(const std::vector<Value>& values) {
    std::vector<MYSQL_BIND> parameters(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) std::visit(ValueBinder{parameters[at]}, values[at]);
    run(parameters, 0);
}

void Statement::execute_array(const Bulk& bulk, std::size_t first_row, std::size_t row_count) {
    std::vector<MYSQL_BIND> parameters;
    parameters.reserve(bulk.columns().size());
    for (const Bulk::Column& column : bulk.columns()) parameters.push_back(bind_array(column, first_row));
    run(parameters, static_cast<unsigned>(row_count));
}

void Statement::execute_list(const Bulk& bulk, std::size_t first_row, std::size_t row_count) {
    std::vector<MYSQL_BIND> parameters;
    parameters.reserve(bulk.columns().size() * row_count);
    for (std::size_t row = first_row; row < first_row + row_count; ++row) {
        for (const Bulk::Column& column : bulk.columns()) parameters.push_back(bind_value(column, row));
    }
    run(parameters, 0);
}

void Statement::open_rows(bool buffered) {
    const Watch::Call call(watch_);
    is_buffered_ = buffered;
    if (buffered) check(mysql_stmt_store_result(handle_.get()) != 0);
    describe_columns();
    check(mysql_stmt_bind_result(handle_.get(), results_.data()) != 0);
}

/// Done for each execution, since the type of a column may follow that of a parameter.
void Statement::describe_columns() {
    const MYSQL_FIELD* fields = mariadb_stmt_fetch_fields(handle_.get());
    cells_.resize(mysql_stmt_field_count(handle_.get()));
    results_.resize(cells_.size());
    for (std::size_t at = 0; at < cells_.size(); ++at) {
        Cell& cell = cells_[at];
        cell.kind = kind_of(fields[at].type);
        cell.is_signed = (fields[at].flags & UNSIGNED_FLAG) == 0;
        if (cell.kind == Cell::Kind::text && (cell.buffer.empty() || cell.buffer.size() > kept_text_buffer_bytes)) {
            cell.buffer = std::string(first_text_buffer_bytes, '\0');
        }
        results_[at] = bind_cell(cell);
    }
}

bool Statement::fetch() {
    return using_rows([this] {
        const int status = mysql_stmt_fetch(handle_.get());
        if (status == MYSQL_NO_DATA) return false;
        if (status == MYSQL_DATA_TRUNCATED) {
            fetch_long_values();
        } else {
            check(status != 0);
        }
        return true;
    });
}

void Statement::discard_rows() noexcept {
    using_rows([this] { mysql_stmt_free_result(handle_.get()); });
}

void Statement::fetch_long_values() {
    for (unsigned at = 0; at < cells_.size(); ++at) {
        Cell& cell = cells_[at];
        if (cell.kind != Cell::Kind::text || cell.null || cell.length <= cell.buffer.size()) continue;
        cell.buffer.resize(cell.length + cell.length / 2);
        results_[at] = bind_cell(cell);
        check(mysql_stmt_fetch_column(handle_.get(), &results_[at], at, 0) != 0);
    }
    check(mysql_stmt_bind_result(handle_.get(), results_.data()) != 0);
}

}  // namespace tally::storage
