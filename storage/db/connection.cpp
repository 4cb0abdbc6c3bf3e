#include "storage/db/connection.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <atomic>

#include "base/log.hpp"
#include "base/os/sockets.hpp"
#include "base/text.hpp"
#include "storage/db/character_set.hpp"
#include "storage/db/local_socket.hpp"
#include "storage/db/statement.hpp"
#include "storage/db/watch.hpp"

namespace tally::storage {
namespace {

/// Without arrays an INSERT lists this many rows, or a lower power of four, so that few texts recur.
constexpr std::size_t listed_rows_max = 64;
constexpr std::size_t packet_overhead_bytes = 1024;
constexpr std::size_t bulk_packet_bytes_max = 4 << 20;

constexpr std::chrono::seconds column_check_lifetime{1};

constexpr std::string_view session_settings =
    // slurmdbd's mode, which is not strict: text that a column cannot hold is altered, where an error would block a
    // controller's queue for ever.
    "set session sql_mode = 'ANSI_QUOTES,NO_ENGINE_SUBSTITUTION', autocommit = 1,"
    // A server may have other defaults for these, which our statements do not expect.
    " completion_type = NO_CHAIN, sql_safe_updates = 0, sql_big_selects = 1, sql_select_limit = 18446744073709551615,"
    // The server then frees the locks of a client that has vanished, whatever it was doing.
    " wait_timeout = {0}, net_read_timeout = {0}, net_write_timeout = {0},"
    // Looking jobs up would read the whole table without index merges, or by the statistics of a column that is
    // nearly always 0, such as het_job_id.
    " optimizer_switch = 'index_merge=on,index_merge_union=on,index_merge_sort_union=on',"
    " eq_range_index_dive_limit = 0"
    // Only MySQL reads this comment. It would otherwise give the sizes of tables as they were up to a day ago.
    " /*!80003 , information_schema_stats_expiry = 0 */";

void set_option(MYSQL* handle, mysql_option option, const std::string& value) {
    if (!value.empty()) mysql_optionsv(handle, option, value.c_str());
}

/// The library's defaults differ between its releases, so both choices are always stated.
void set_tls(MYSQL* handle, const Login& login, Tls tls) {
    set_option(handle, MYSQL_OPT_SSL_CA, login.ssl_ca);
    set_option(handle, MYSQL_OPT_SSL_CAPATH, login.ssl_capath);
    set_option(handle, MYSQL_OPT_SSL_CERT, login.ssl_cert);
    set_option(handle, MYSQL_OPT_SSL_KEY, login.ssl_key);
    set_option(handle, MYSQL_OPT_SSL_CIPHER, login.ssl_cipher);
    const auto verify = static_cast<my_bool>(tls == Tls::verified);
    const auto enforce = static_cast<my_bool>(tls != Tls::if_demanded);
    mysql_optionsv(handle, MYSQL_OPT_SSL_ENFORCE, &enforce);
    mysql_optionsv(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
}

bool names_socket(const std::string& host) { return equal_ignoring_case(std::string_view(host).substr(0, 5), "unix:"); }

/// What to try after `tls` has met that error, if anything.
std::optional<Tls> other_tls(Tls tls, const DbError& error) {
    if (tls == Tls::if_demanded && error.fault() == Fault::denied) return Tls::required;
    if (tls == Tls::if_offered && error.number() == error_tls) return Tls::if_demanded;
    if (tls == Tls::verified && error.number() == error_tls) return Tls::required;
    return std::nullopt;
}

bool is_open_and_quiet(MYSQL* handle) {
    const int socket = mysql_get_socket(handle);
    return socket >= 0 && !os::readable(socket);
}

Text shown(Connection& db, const Sql& show) {
    Rows rows = db.query(show);
    return rows.next() ? rows.get<Text>(1) : std::nullopt;
}

std::size_t bytes_of(const Sql& statement) {
    std::size_t bytes = 0;
    for (const Value& value : statement.values()) {
        const auto* text = std::get_if<std::string>(&value);
        bytes += 12 + (text ? text->size() : 0);
    }
    return bytes;
}

}  // namespace

Connection::Connection(const Login& login) : login_(login), handle_(nullptr, mysql_close) {
    [[maybe_unused]] static const int initialised = mysql_library_init(0, nullptr, nullptr);
    try {
        connect(login.host);
        if (!login.backup_host.empty()) require_writable();
    } catch (const DbError& error) {
        const bool host_failed = error.fault() == Fault::unreachable || error.fault() == Fault::unavailable;
        if (login.backup_host.empty() || !host_failed) throw;
        log::verbose("{}: {}; trying StorageBackupHost {}", login.host, error.what(), login.backup_host);
        connect(login.backup_host);
    }
    watch_->settle({login_, server_, server_thread_}, handle_.get());
}

Connection::~Connection() {
    watch_->end_pings();
    statements_.clear();
    handle_.reset();
}

void Connection::connect(const std::string& host) {
    if (host.empty() || host == "localhost") return connect("unix:" + local_socket());
    // A local socket needs no proof of the server's name.
    const Tls tls = names_socket(host) ? std::min(login_.tls, Tls::required) : login_.tls;
    try {
        log_in(host, tls);
    } catch (const DbError& error) {
        if (error.fault() == Fault::denied && login_.renew_password && login_.renew_password()) return connect(host);
        const auto other = other_tls(tls, error);
        if (!other) throw;
        try {
            log_in(host, *other);
        } catch (const DbError& second) {
            if (second.number() == error_tls) throw error;
            throw;
        }
        static std::atomic<bool> warned = false;
        if (tls == Tls::verified && !warned.exchange(true))
            log::warning("{}: {}; going on without checking the name in its certificate, as slurmdbd does", host,
                         error.what());
    }
    set_up_session();
    login_.host = names_socket(host) ? "unix:" + host.substr(5) : host;
    login_.backup_host.clear();
}

void Connection::log_in(const std::string& host, Tls tls) {
    statements_.clear();
    handle_.reset(mysql_init(nullptr));
    MYSQL* handle = handle_.get();
    if (!handle) throw std::bad_alloc();
    const auto timeout = static_cast<unsigned>(login_.connect_timeout.count());
    const unsigned local_files = 0;
    mysql_optionsv(handle, MYSQL_OPT_CONNECT_TIMEOUT, &timeout);
    mysql_optionsv(handle, MYSQL_OPT_LOCAL_INFILE, &local_files);
    mysql_optionsv(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set_tls(handle, login_, tls);

    const bool by_path = names_socket(host);
    const std::string password = login_.password ? login_.password() : "";
    const auto deadline = std::chrono::steady_clock::now() + login_.connect_timeout;
    if (!mysql_real_connect(handle, by_path ? "localhost" : host.c_str(), login_.user.c_str(), password.c_str(),
                            login_.database.empty() ? nullptr : login_.database.c_str(), login_.port,
                            by_path ? host.c_str() + 5 : nullptr, 0)) {
        const DbError error(mysql_errno(handle), mysql_error(handle));
        const bool timed_out = error.fault() == Fault::unreachable && std::chrono::steady_clock::now() >= deadline;
        throw timed_out ? DbError(error_no_answer, mysql_error(handle)) : error;
    }
    login_.tls = tls;
    watch_ = Watch::start(mysql_get_socket(handle), login_.connect_timeout);
    // A server whose host has vanished is given up within half a minute, with or without data in flight.
    os::tune_socket(watch_->socket(), {.idle_seconds = 15, .interval_seconds = 5});
    os::set_option(watch_->socket(), IPPROTO_TCP, TCP_USER_TIMEOUT, 30'000);
}

Outcome Connection::run_text(std::string_view text) {
    const Watch::Call call(*watch_);
    MYSQL* handle = handle_.get();
    if (mysql_real_query(handle, text.data(), text.size()) != 0)
        throw watch_->error(mysql_errno(handle), mysql_error(handle));
    mysql_free_result(mysql_store_result(handle));
    return {mysql_affected_rows(handle), mysql_insert_id(handle)};
}

void Connection::set_up_session() {
    MYSQL* handle = handle_.get();
    std::string version;
    bool logs_statements = false;
    u64 thread = 0, statements_max = 0;
    const Sql facts(
        "select version(), @@max_allowed_packet, @@log_bin and @@binlog_format = 'STATEMENT',"
        " connection_id(), @@max_prepared_stmt_count, ?",
        server_identity);
    for (Rows rows = query(facts); rows.next();)
        rows.read(version, packet_bytes_max_, logs_statements, thread, statements_max, server_);
    statements_.set_server_limit(statements_max);
    require_served_version(version);
    unsigned long capabilities = 0;
    mariadb_get_infov(handle, MARIADB_CONNECTION_EXTENDED_SERVER_CAPABILITIES, &capabilities);
    dialect_ = dialect_for(capabilities, logs_statements);
    dialect_.binds_arrays &= login_.binds_arrays;

    run_text(fmt::format(session_settings, client_silence_max.count()));
    // Writers then lock no gaps and read what is current.
    if (dialect_.reads_committed) run_text("set session transaction isolation level read committed");
    if (login_.read_only) run_text("set session transaction read only");
    server_thread_ = mysql_thread_id(handle);
    if (thread != server_thread_) server_.reset();

    // Set even if it is the one that we asked for, since the server's init_connect may have changed that.
    if (login_.character_set.empty() && !login_.database.empty()) login_.character_set = slurmdbd_character_set(*this);
    statements_.clear();
    const Watch::Call call(*watch_);
    if (mysql_set_character_set(handle, login_.character_set.empty() ? "utf8mb4" : login_.character_set.c_str()) != 0)
        throw watch_->error(mysql_errno(handle), mysql_error(handle));
}

void Connection::require_writable() {
    if (!takes_writes()) throw DbError(error_read_only, "it takes no writes");
}

Text Connection::setting(Literal name) { return shown(*this, Sql("show global variables like '?'", name)); }

bool Connection::takes_writes() {
    if (setting("read_only") != "OFF") return false;
    return setting("wsrep_on") != "ON" || shown(*this, Sql("show global status like 'wsrep_ready'")) != "OFF";
}

std::shared_ptr<Statement> Connection::prepare(const std::string& text) {
    if (auto kept = statements_.find(text)) return kept;
    auto statement = std::make_shared<Statement>(handle_.get(), *watch_, text);
    statements_.keep(text, statement);
    return statement;
}

/// The server answers an oversized packet by hanging up, which would look like an outage and be retried for ever.
void Connection::check_size(std::size_t bytes) const {
    if (bytes + packet_overhead_bytes <= packet_bytes_max_) return;
    throw DbError(error_packet_too_large, fmt::format("{} bytes do not fit a packet of {}", bytes, packet_bytes_max_));
}

Outcome Connection::execute(const Sql& statement) {
    const Outcome outcome = run(statement);
    if (trace_ && outcome.affected_rows > 0) trace_->writes.push_back({statement, outcome.insert_id});
    return outcome;
}

Outcome Connection::run(const Sql& statement) {
    if (statement.values().empty()) {
        check_size(statement.text().size());
        return run_text(statement.text());
    }
    check_size(bytes_of(statement));
    const auto prepared = prepare(statement.text());
    prepared->execute(statement.values());
    return {prepared->affected_rows(), prepared->insert_id()};
}

std::size_t Connection::rows_that_fit(const Bulk& rows, std::size_t first, std::size_t count_max) const {
    const std::size_t room = std::min(bulk_packet_bytes_max, packet_bytes_max_ - packet_overhead_bytes);
    std::size_t count = 1, bytes = rows.bytes(first);
    check_size(bytes);
    while (count < std::min(count_max, rows.size() - first) && (bytes += rows.bytes(first + count)) <= room) ++count;
    return count;
}

u64 Connection::execute(const Sql& statement, const Bulk& rows) {
    if (rows.empty()) return 0;
    if (trace_) trace_->whole = false;
    const auto prepared = prepare(statement.text());
    u64 affected = 0;
    for (std::size_t first = 0, count = 0; first < rows.size(); first += count) {
        count = rows_that_fit(rows, first, dialect_.binds_arrays ? rows.size() : 1);
        dialect_.binds_arrays ? prepared->execute_array(rows, first, count) : prepared->execute_list(rows, first, 1);
        affected += prepared->affected_rows();
    }
    return affected;
}

u64 Connection::insert(const Identifier& table, const Sql& columns, const Bulk& rows, const Sql& on_duplicate) {
    if (rows.empty()) return 0;
    if (trace_) trace_->whole = false;
    const auto listing = [&](std::size_t count) {
        Sql row, list;
        for (std::size_t at = 0; at < rows.columns().size(); ++at) row.join(",", "?");
        for (std::size_t at = 0; at < count; ++at) list.join(",", "(?)", row);
        Sql statement("insert into ? (?) values ?", table, columns, list);
        return on_duplicate.empty() ? statement : statement.append(" on duplicate key update ?", on_duplicate);
    };
    if (dialect_.binds_arrays) return execute(listing(1), rows);
    u64 affected = 0;
    std::shared_ptr<Statement> prepared;
    for (std::size_t first = 0, count = 0; first < rows.size(); first += count) {
        const std::size_t fitting = rows_that_fit(rows, first, listed_rows_max);
        std::size_t power_of_four = 1;
        while (4 * power_of_four <= fitting) power_of_four *= 4;
        if (std::exchange(count, power_of_four) != power_of_four) prepared = prepare(listing(count).text());
        prepared->execute_list(rows, first, count);
        affected += prepared->affected_rows();
    }
    return affected;
}

void Connection::require_allowed(const Sql& statement) {
    const Statement prepared(handle_.get(), *watch_, statement.text());
}

Rows Connection::open_rows(const Sql& statement, bool buffered) {
    check_size(bytes_of(statement));
    auto prepared = prepare(statement.text());
    prepared->execute(statement.values());
    prepared->open_rows(buffered);
    return Rows(std::move(prepared));
}

Rows Connection::query(const Sql& statement) { return open_rows(statement, true); }

Rows Connection::stream(const Sql& statement) { return open_rows(statement, false); }

bool Connection::has_column(const Identifier& table, const Identifier& column) {
    const auto now = std::chrono::steady_clock::now();
    KnownColumns& known = known_columns_[table.quoted()];
    if (now >= known.expiry) {
        ++column_checks_sent_;
        // Unlike a SELECT it does not wait for LOCK TABLES, and it is far cheaper than information_schema.
        Rows definition = query(Sql("show create table ?", table));
        known.names.clear();
        for (const std::string_view line : split(definition.next() ? definition.view(1) : "", '\n')) {
            const std::string_view name = line.substr(std::min(line.find_first_not_of(" \""), line.size()));
            known.names.insert(fmt::format("`{}`", name.substr(0, name.find_first_of(" \""))));
        }
        known.expiry = now + column_check_lifetime;
    }
    return known.names.contains(column.quoted());
}

void Connection::limit_lock_waits(std::chrono::seconds limit) {
    if (limit == lock_wait_limit_) return;
    execute(
        Sql("set session lock_wait_timeout = ?,"
            " innodb_lock_wait_timeout = cast(least(@@global.innodb_lock_wait_timeout, ?) as unsigned)",
            limit.count(), limit.count()));
    lock_wait_limit_ = limit;
}

bool Connection::in_transaction() const {
    const std::scoped_lock turn(watch_->turn());
    return (handle_->server_status & SERVER_STATUS_IN_TRANS) != 0;
}

bool Connection::open() const {
    const std::scoped_lock turn(watch_->turn());
    return mysql_get_socket(handle_.get()) >= 0;
}

bool Connection::usable() const {
    const std::scoped_lock turn(watch_->turn());
    return is_open_and_quiet(handle_.get());
}

bool Connection::usable_at_once() const {
    const std::unique_lock turn(watch_->turn(), std::try_to_lock);
    return turn && is_open_and_quiet(handle_.get());
}

bool Connection::gave_up() const { return watch_->gave_up(); }

void Connection::shut_down() { watch_->shut_down(); }

void Connection::cancel() {
    shut_down();
    try {
        Login brief = login_;
        brief.connect_timeout = brief.call_time_max = std::chrono::seconds(1);
        Connection(brief).execute(Sql("kill connection ?", server_thread_));
    } catch (const DbError& error) {
        log::debug("cancelling database work: {}", error.what());  // Most often it had ended already.
    }
}

Transaction::Transaction(Connection& db, Kind kind) : db_(db) {
    if (kind == Kind::snapshot) {
        db.execute(Sql("set transaction isolation level repeatable read"));
        db.execute(Sql("start transaction with consistent snapshot, read only"));
    } else {
        db.execute(Sql("start transaction"));
    }
}

Transaction::~Transaction() {
    if (!open_) return;
    try {
        db_.execute(Sql("rollback"));
    } catch (const DbError&) {
        db_.shut_down();  // The server rolls back when the connection ends, and nobody may reuse it.
    }
}

void Transaction::commit() {
    db_.execute(Sql("commit"));
    open_ = false;
}

}  // namespace tally::storage
