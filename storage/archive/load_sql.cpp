#include <fmt/core.h>

#include <charconv>
#include <map>
#include <span>

#include "base/text.hpp"
#include "storage/archive/layouts.hpp"
#include "storage/archive/load.hpp"
#include "storage/archive/tokens.hpp"
#include "storage/schema/clusters.hpp"
#include "storage/server/catalog.hpp"

// The file's text never reaches the server. Each statement is rebuilt from known keywords, quoted names and bound
// values.
namespace tally::storage::archive {
namespace {

using Tokens = std::span<const Token>;
using Names = std::map<std::string_view, std::string_view>;

// clang-format off
constexpr auto passed_through = std::to_array<Literal>({
    "(", ")", ",", "=", "<", ">", "<=", ">=", "<>", "!=", "&&", "||", "+", "-", "*", "/", "and", "or", "not", "in",
    "is", "null", "like", "between", "true", "false", "default", "values", "if", "least", "greatest", "last_insert_id",
    "unix_timestamp", "%", "&", "|", "now", "concat", "ifnull", "nullif", "coalesce",
});
const Names old_tables{
    {"cluster_event_table", "event"}, {"job_table", "job"}, {"step_table", "step"}, {"suspend_table", "suspend"},
    {"cluster_hour_usage_table", "usage_hour"}, {"cluster_day_usage_table", "usage_day"},
    {"cluster_month_usage_table", "usage_month"}, {"assoc_hour_usage_table", "assoc_usage_hour"},
    {"assoc_day_usage_table", "assoc_usage_day"}, {"assoc_month_usage_table", "assoc_usage_month"},
    {"wckey_hour_usage_table", "wckey_usage_hour"}, {"wckey_day_usage_table", "wckey_usage_day"},
    {"wckey_month_usage_table", "wckey_usage_month"},
};
const Names old_columns{
    {"alloc_nodes", "nodes_alloc"}, {"associd", "id_assoc"}, {"blockid", "id_block"}, {"comp_code", "exit_code"},
    {"cpu_count", "count"}, {"eligible", "time_eligible"}, {"end", "time_end"}, {"gid", "id_group"},
    {"jobid", "id_job"}, {"period_end", "time_end"}, {"period_start", "time_start"}, {"qos", "id_qos"},
    {"req_cpus", "cpus_req"}, {"start", "time_start"}, {"stepid", "id_step"}, {"submit", "time_submit"},
    {"suspended", "time_suspended"}, {"uid", "id_user"}, {"wckeyid", "id_wckey"},
};
// clang-format on

template <class Number>
std::optional<Number> number_in(const std::string& text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && *end == '\0' ? std::optional(number) : std::nullopt;
}

class SqlStatement {
public:
    /// `cluster` is the one last named, which also serves later statements that name none.
    SqlStatement(Connection& db, Tokens tokens, const std::vector<ClusterName>& clusters,
                 std::optional<ClusterName>& cluster)
        : db_(db), rest_(tokens), clusters_(clusters), cluster_(cluster) {}

    u64 run() {
        if (accept("insert")) return insert();
        if (rest_.front().is("drop")) rest_.front().refuse("DROP TABLE is not supported; use DELETE FROM");
        if (accept("truncate")) {
            accept("table");
        } else if (!accept("delete") || !accept("from")) {
            rest_.front().refuse("expected an archive of Slurm's, or SQL with INSERT INTO, DELETE FROM or TRUNCATE");
        }
        return remove();
    }

private:
    const Token& take() {
        const Token& token = rest_.front();
        if (token.is(";")) token.refuse("the statement ends too early");
        rest_ = rest_.subspan(1);
        return token;
    }

    bool accept(std::string_view word) {
        const bool there = rest_.front().is(word);
        if (there) take();
        return there;
    }

    void expect(std::string_view word) {
        if (!accept(word)) rest_.front().refuse(fmt::format("expected {}", word));
    }

    /// The items of a list in brackets.
    std::vector<Tokens> take_list() {
        expect("(");
        std::vector<Tokens> items;
        const Token* first = rest_.data();
        for (int depth = 1; depth > 0;) {
            const Token& token = take();
            depth += token.is("(") - token.is(")");
            if (depth > 1 || (depth == 1 && !token.is(","))) continue;
            if (first == &token) token.refuse("a list has an empty item");
            items.emplace_back(first, &token);
            first = &token + 1;
        }
        return items;
    }

    void take_table() {
        const Token& name = take();
        if (const auto old = old_tables.find(name.text); old != old_tables.end()) {
            old_layout_ = &layout_of(old->second);
            return;
        }
        for (const ClusterName& cluster : clusters_) {
            for (const Layout& layout : layouts()) {
                if (layout.full_name(cluster) == name.text) table_.emplace(name.text);
            }
        }
        if (!table_) name.refuse("this is not a table of jobs, events, usage or the like, of a cluster that exists");
    }

    Identifier table() const {
        if (table_) return *table_;
        if (!cluster_) rest_.front().refuse("no cluster has been named");
        return old_layout_->name(*cluster_);
    }

    bool names_cluster(const Token& token) const {
        return old_layout_ && token.kind != Token::Kind::string && token.text == "cluster";
    }

    void choose_cluster(const Token& name) {
        const auto found = std::ranges::find(clusters_, name.text, &ClusterName::str);
        if (found == clusters_.end()) name.refuse("there is no such cluster; add it first");
        cluster_ = *found;
    }

    Identifier column(const std::string& name) const {
        if (!old_layout_) return Identifier(name);
        if (const auto old = old_columns.find(name); old != old_columns.end()) return Identifier(old->second);
        if (name == "id" && !old_layout_->period) return Identifier("job_db_inx");
        return Identifier(name == "name" ? old_layout_->table + "_name" : name);
    }

    Sql piece(const Token& token) const {
        if (token.kind == Token::Kind::string) return Sql("?", token.text);
        if (token.kind == Token::Kind::number) {
            if (const auto whole = number_in<u64>(token.text)) return Sql("?", *whole);
            if (const auto real = number_in<double>(token.text)) return Sql("?", *real);
            token.refuse("a number is malformed");
        }
        if (token.kind == Token::Kind::word && token.text.starts_with("0x")) {
            if (const auto whole = parse_integer<u64>(token.text.substr(2), 16)) return Sql("?", *whole);
        }
        for (const Literal known : passed_through) {
            if (token.is(known.text())) return Sql(known);
        }
        if (token.kind == Token::Kind::symbol) token.refuse("an operator is not supported");
        return Sql("?", column(token.text));
    }

    Sql expression(Tokens tokens) const {
        Sql rebuilt;
        for (const Token& token : tokens) {
            if (token.kind == Token::Kind::word || token.kind == Token::Kind::quoted_name) {
                const bool call = (&token + 1)->is("(");  // A statement ends in a semicolon, so there is a next one.
                const auto is_it = [&](Literal known) { return token.is(known.text()); };
                if (call && std::ranges::none_of(passed_through, is_it)) token.refuse("a function is not supported");
            }
            rebuilt.join(" ", "?", piece(token));
        }
        return rebuilt;
    }

    u64 insert() {
        expect("into");
        take_table();
        const std::vector<Tokens> columns = take_list();
        // slurmdbd looks only for the brackets, so old archives need not have the word or the commas.
        if (!accept("values")) accept("value");
        std::vector<std::vector<Tokens>> rows{take_list()};
        while (accept(",") ? !rest_.front().is("on") : rest_.front().is("(")) rows.push_back(take_list());
        Sql on_duplicate;
        if (!rest_.front().is(";")) {
            for (const std::string_view word : {"on", "duplicate", "key", "update"}) expect(word);
            on_duplicate = Sql("on duplicate key update ?", expression(rest_.first(rest_.size() - 1)));
        }

        for (const std::vector<Tokens>& row : rows) {
            if (row.size() != columns.size()) row.front().front().refuse("a row does not have one value per column");
            Sql names;
            Sql values;
            for (std::size_t at = 0; at < row.size(); ++at) {
                if (names_cluster(columns[at].front())) {
                    choose_cluster(row[at].front());
                } else {
                    names.join(", ", "?", column(columns[at].front().text));
                    values.join(", ", "?", expression(row[at]));
                }
            }
            db_.execute(Sql("insert into ? (?) values (?) ?", table(), names, values, on_duplicate));
        }
        return rows.size();
    }

    u64 remove() {
        take_table();
        std::vector<Token> condition;
        bool has_cluster = false;
        if (!rest_.front().is(";")) expect("where");
        while (!rest_.front().is(";")) {
            Token& token = condition.emplace_back(take());
            if (!names_cluster(token)) continue;
            if (std::exchange(has_cluster, true)) token.refuse("a DELETE may name only one cluster");
            expect("=");
            choose_cluster(take());
            token = {Token::Kind::word, "true", token.line};
        }
        condition.push_back(rest_.front());
        const Sql where =
            condition.size() == 1 ? Sql("true") : expression(Tokens(condition).first(condition.size() - 1));
        return db_.execute(Sql("delete from ? where ?", table(), where)).affected_rows;
    }

    Connection& db_;
    Tokens rest_;
    const std::vector<ClusterName>& clusters_;
    std::optional<ClusterName>& cluster_;
    const Layout* old_layout_ = nullptr;
    std::optional<Identifier> table_;
};

/// Those that were removed but whose tables were kept count too, as in slurmdbd.
std::vector<ClusterName> clusters_with_tables(Connection& db) {
    std::vector<ClusterName> clusters = all_clusters(db);
    std::erase_if(clusters, [&](const ClusterName& cluster) { return !has_table(db, cluster.str() + "_job_table"); });
    return clusters;
}

/// An INSERT that has reached its ON DUPLICATE KEY clause has lost no row, even if no semicolon follows.
bool has_all_its_rows(const std::vector<Token>& tokens) {
    const auto is_clause = [](const Token& one, const Token& next) { return one.is("on") && next.is("duplicate"); };
    return tokens.front().is("insert") && std::ranges::adjacent_find(tokens, is_clause) != tokens.end();
}

}  // namespace

Loaded load_sql(Connection& db, std::string_view text) {
    const std::vector<ClusterName> clusters = clusters_with_tables(db);
    std::optional<ClusterName> cluster;
    Loaded loaded;
    int line = 1;
    for (std::vector<Token> tokens; !(tokens = take_statement(text, line)).empty();) {
        if (!tokens.back().is(";") && has_all_its_rows(tokens)) tokens.push_back({Token::Kind::symbol, ";", line});
        if (!tokens.back().is(";"))
            tokens.back().refuse("no semicolon ends the SQL; it may be cut short, or no archive");
        if (tokens.size() == 1) continue;
        try {
            loaded.rows += SqlStatement(db, tokens, clusters, cluster).run();
        } catch (const DbError& error) {
            if (error.transient()) throw;
            tokens.front().refuse(error.what());
        }
    }
    return loaded;
}

}  // namespace tally::storage::archive
