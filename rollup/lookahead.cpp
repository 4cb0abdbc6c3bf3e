#include "rollup/lookahead.hpp"

#include "base/log.hpp"

namespace tally::rollup {

Computed compute(storage::Connection& db, const storage::ClusterName& cluster, Span span, UsageRules rules) {
    usage::Records records = usage::read_records(db, cluster, span);
    return {hourly_usage(records, Periods(Period::hour, span), rules), std::move(records.reservations),
            records.jobs.size()};
}

void Lookahead::start(Span span) {
    if (refused_) return;
    result_ = {};  // Waits for one that was started before its chunk had to be redone.
    span_ = span;
    result_ = std::async(std::launch::async, [this, span] {
        if (!reader_) reader_.emplace(connection_.login(), stop_.get_token());
        storage::Transaction snapshot(reader_->db(), storage::Transaction::Kind::snapshot);
        Computed computed = compute(reader_->db(), cluster_, span, rules_);
        snapshot.commit();
        return computed;
    });
}

std::optional<Computed> Lookahead::take(Span span) {
    if (!result_.valid() || span != span_) return std::nullopt;
    try {
        return result_.get();
    } catch (const storage::DbError& error) {
        log::verbose("rollup of cluster {} goes on with one connection: {}", cluster_.str(), error.what());
        refused_ = true;
        return std::nullopt;
    }
}

}  // namespace tally::rollup
