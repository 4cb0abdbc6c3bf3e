#pragma once

#include <mysql.h>

#include "storage/db/bulk.hpp"
#include "storage/db/rows.hpp"
#include "storage/db/sql.hpp"
#include "storage/db/watch.hpp"

namespace tally::storage {

/// A prepared statement and the buffers for its results. Private to this folder.
class Statement {
public:
    Statement(MYSQL* connection, Watch& watch, std::string text);
    Statement(const Statement&) = delete;
    Statement& operator=(const Statement&) = delete;
    ~Statement();

    /// Roughly what all statements of this process hold, here and in the client library.
    static std::size_t bytes_of_all();
    static std::size_t count_of_all();

    void execute(const std::vector<Value>& values);

    /// Once for each row, for a statement with the placeholders of one.
    void execute_array(const Bulk& bulk, std::size_t first_row, std::size_t row_count);

    /// Once, for a statement with the placeholders of all these rows.
    void execute_list(const Bulk& bulk, std::size_t first_row, std::size_t row_count);

    u64 affected_rows() const { return mysql_stmt_affected_rows(handle_.get()); }
    u64 insert_id() const { return mysql_stmt_insert_id(handle_.get()); }

    /// Readies the result of the last execution. Unless it is buffered, it ties up the connection until discarded.
    void open_rows(bool buffered);
    bool fetch();
    void discard_rows() noexcept;
    const std::vector<Rows::Cell>& cells() const { return cells_; }

private:
    struct Close {
        Watch* watch;
        void operator()(MYSQL_STMT* handle) const;
    };

    auto using_rows(const auto& work);
    void prepare(const std::string& text);
    void run(std::vector<MYSQL_BIND>& parameters, unsigned array_size);
    void bind_and_execute(std::vector<MYSQL_BIND>& parameters, unsigned array_size);
    void describe_columns();
    void fetch_long_values();
    void check(bool failed) const;

    MYSQL* connection_;
    Watch& watch_;
    std::string text_;
    std::size_t bytes_ = 0;
    bool is_buffered_ = false;
    bool is_lenient_ = false;  ///< The handle holds a form of `text_` that was made for the last values alone.
    std::unique_ptr<MYSQL_STMT, Close> handle_;
    std::vector<Rows::Cell> cells_;
    std::vector<MYSQL_BIND> results_;
};

}  // namespace tally::storage
