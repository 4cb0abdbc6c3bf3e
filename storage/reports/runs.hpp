#pragma once

#include <unordered_map>

#include "storage/reports/choice.hpp"
#include "storage/reports/user_names.hpp"
#include "storage/usage/id_names.hpp"
#include "storage/usage/records.hpp"

namespace tally::storage::reports {

struct Run {
    protocol::UsageLabels labels;  ///< Those that were asked for.
    usage::Job job;                ///< Its association, times, TRES and suspensions.
    u64 db_index = 0;
    u32 job_id = 0;
    u32 state = 0;
    bool has_owner = true;  ///< If not, its user and account are those that its own row names.
};

/// Of rows in the job table. Both ends are included.
struct IndexRange {
    u64 first = 0, last = 0;
};

/// Reads the runs that touch a span, one at a time. Use it in a snapshot; a visitor must not use the connection.
class Runs {
public:
    using Visitor = std::function<void(const Run&)>;

    Runs(Connection& db, Scope scope, Span span, u32 group_by);

    /// In no order. With a range, only the runs in it.
    void for_each(const Visitor& visit, std::optional<IndexRange> range = {});

    /// A range that holds them all, or none if there are none.
    std::optional<IndexRange> extent();

    /// The beginning of `range` that holds `count` runs, or all of it.
    IndexRange first_part(IndexRange range, std::size_t count);

    /// The rows that the range has, whether or not they touch the span.
    std::vector<u64> indexes_in(IndexRange range);

private:
    struct Owner {
        std::string user, account;
    };

    Sql touching(std::optional<IndexRange> range, const Sql& condition) const;
    void scan(Literal more, const Sql& rows_wanted, const auto& take);
    void set_owner(std::string_view user, std::string_view account);

    Connection& db_;
    Scope scope_;
    Span span_;
    u32 group_by_;
    std::unordered_map<u32, Owner> owners_;
    std::unordered_map<u64, std::vector<Span>> suspensions_ = usage::read_suspensions(db_, scope_.cluster, span_);
    std::map<u32, std::string> qos_ = usage::qos_names(db_);
    UserNames users_;
    std::string tres_text_;
    Run run_;
};

/// The associations whose runs the scope's viewer may see, each with its account.
std::unordered_map<u32, std::string> visible_associations(Connection& db, const Scope& scope);

}  // namespace tally::storage::reports
