#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "storage/db/bulk.hpp"
#include "storage/db/dialect.hpp"
#include "storage/db/error.hpp"
#include "storage/db/rows.hpp"
#include "storage/db/sql.hpp"
#include "storage/db/statement_cache.hpp"
#include "storage/db/trace.hpp"

struct st_mysql;

namespace tally::storage {

class Watch;

enum class Tls {
    if_demanded,  ///< Plain text, unless the server refuses that.
    if_offered,
    required,
    verified,  ///< The certificate should also name the host. If it does not, that is a warning: slurmdbd never checks.
};

/// How to reach the database.
struct Login {
    std::string host = "localhost";  ///< A name, an address or `unix:PATH`.
    std::string backup_host;
    u16 port = 3306;
    std::string user;
    std::function<std::string()> password;  ///< Asked for each connection, since a token may expire.
    std::string database;
    std::string ssl_ca, ssl_capath, ssl_cert, ssl_key, ssl_cipher;
    Tls tls = Tls::if_demanded;
    /// Called after a refused login. True if `password` will now give another.
    std::function<bool()> renew_password;
    std::string character_set;  ///< Of the connection. Empty for the one that slurmdbd used on this database.
    bool read_only = false;     ///< The server then refuses every write.
    bool binds_arrays = true;   ///< Where the server offers that.
    std::chrono::seconds connect_timeout{5};
    /// How long a call may wait for a server that is working on it. Sites allow lock waits of 900 s.
    std::chrono::seconds call_time_max = std::chrono::hours(1);
};

struct Outcome {
    u64 affected_rows = 0;  ///< Rows changed, not rows matched; an upsert that updates counts 2.
    u64 insert_id = 0;
};

/// One connection to the database, for one thread at a time. Calls block, and throw DbError.
/// Outside a Transaction each statement commits by itself.
///
/// A call to a server that hangs fails within about 30 s. If this process dies or is cut off, the server frees the
/// connection's locks within 45 s. See watch.hpp.
class Connection {
public:
    /// Tries the host and then, if that is away or read-only, the backup host.
    explicit Connection(const Login& login);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    Outcome execute(const Sql& statement);

    /// Runs the statement, whose placeholders must all be open, for each row. Returns the rows affected.
    u64 execute(const Sql& statement, const Bulk& rows);

    /// Inserts the rows, in order, into the listed columns, or into all if none is listed. `on_duplicate` holds the
    /// assignments for a row whose key is there already. Unlike `execute`, it needs few round trips on every server.
    /// Returns the rows affected.
    u64 insert(const Identifier& table, const Sql& columns, const Bulk& rows, const Sql& on_duplicate = {});

    /// Throws unless the server understands the statement and the login has the rights for it. It is not run.
    void require_allowed(const Sql& statement);

    /// Reads the whole result first, so the connection is free while the rows are read.
    Rows query(const Sql& statement);

    /// Reads rows as they arrive, in constant memory. Nothing else can use the connection meanwhile.
    Rows stream(const Sql& statement);

    /// The first column of the first row, if there is a row and it is not NULL.
    template <class T>
    std::optional<T> value(const Sql& statement) {
        Rows rows = query(statement);
        return rows.next() ? rows.get<std::optional<T>>(0) : std::nullopt;
    }

    /// The first column of every row.
    template <class T>
    std::vector<T> column(const Sql& statement) {
        std::vector<T> values;
        for (Rows rows = query(statement); rows.next();) values.push_back(rows.get<T>(0));
        return values;
    }

    /// The answer is kept for a second: a hot path can ask, and still follows a change made by another client.
    /// Throws if there is no such table.
    bool has_column(const Identifier& table, const Identifier& column);
    /// How many statements `has_column` has sent, for tests that count the others.
    u64 column_checks() const { return column_checks_sent_; }

    /// Bounds this connection's waits for row and table locks, where the server allows longer ones.
    void limit_lock_waits(std::chrono::seconds limit);

    /// A global variable as the server shows it, or none if this server has no such variable.
    Text setting(Literal name);

    /// False if the server is read-only, or is a Galera node that has lost its cluster.
    bool takes_writes();

    bool in_transaction() const;

    /// From here on, adds each statement that changes rows to `trace`. Null ends that.
    void trace_into(Trace* trace) { trace_ = trace; }

    /// For another connection to the same server, with the host, kind of TLS and character set that this one settled
    /// on.
    const Login& login() const { return login_; }

    const Dialect& dialect() const { return dialect_; }

    /// False once a call has found the connection lost.
    bool open() const;

    /// Also false once the server has closed it. It costs no round trip.
    bool usable() const;

    /// As usable, but false where that would wait for a ping in progress.
    bool usable_at_once() const;

    /// Whether it was closed because the server did not answer.
    bool gave_up() const;

    /// From any thread: makes the call in progress, and every later one, fail at once. It does not block.
    void shut_down();

    /// From any thread: as shut_down, but also has the server stop the work and release its locks. It blocks briefly.
    void cancel();

private:
    struct KnownColumns {
        std::unordered_set<std::string> names;  ///< Quoted. The first word of each line of the table's definition.
        std::chrono::steady_clock::time_point expiry;
    };

    void connect(const std::string& host);
    void log_in(const std::string& host, Tls tls);
    void set_up_session();
    Outcome run_text(std::string_view text);
    void require_writable();
    Outcome run(const Sql& statement);
    std::shared_ptr<Statement> prepare(const std::string& text);
    Rows open_rows(const Sql& statement, bool buffered);
    void check_size(std::size_t bytes) const;
    std::size_t rows_that_fit(const Bulk& rows, std::size_t first, std::size_t count_max) const;

    Login login_;
    std::shared_ptr<Watch> watch_;
    std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
    Text server_;  ///< See Watch::Session.
    unsigned long server_thread_ = 0;
    std::size_t packet_bytes_max_ = 1 << 20;
    Dialect dialect_;
    Trace* trace_ = nullptr;
    std::chrono::seconds lock_wait_limit_{0};
    StatementCache statements_;
    std::unordered_map<std::string, KnownColumns> known_columns_;
    u64 column_checks_sent_ = 0;
};

/// Rolls back when it goes out of scope uncommitted.
class Transaction {
public:
    enum class Kind {
        write,     ///< Each statement sees what is committed by then.
        snapshot,  ///< Read-only; every read sees the moment at which it began.
    };

    explicit Transaction(Connection& db, Kind kind = Kind::write);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit();

private:
    Connection& db_;
    bool open_ = true;
};

}  // namespace tally::storage
