#pragma once

#include <future>

#include "rollup/arithmetic.hpp"
#include "rollup/retrying_connection.hpp"

namespace tally::rollup {

/// The hourly usage that was computed from the records of a span.
struct Computed {
    Usage hours;
    std::vector<usage::Reservation> reservations;
    std::size_t jobs = 0;
};

/// The caller holds a snapshot.
Computed compute(storage::Connection& db, const storage::ClusterName& cluster, Span span, UsageRules rules);

/// Computes the next chunk on a second connection, while the first writes.
class Lookahead {
public:
    Lookahead(const RetryingConnection& connection, const storage::ClusterName& cluster, UsageRules rules)
        : connection_(connection), cluster_(cluster), rules_(rules) {}

    ~Lookahead() { stop_.request_stop(); }

    void start(Span span);

    /// Waits for the result. There is none if this span was not started, or if the database refused.
    std::optional<Computed> take(Span span);

private:
    const RetryingConnection& connection_;
    const storage::ClusterName& cluster_;
    const UsageRules rules_;
    std::stop_source stop_;
    const std::stop_callback<std::function<void()>> pass_on_stop_{connection_.stop_token(),
                                                                  [this] { stop_.request_stop(); }};
    std::optional<RetryingConnection> reader_;
    bool refused_ = false;
    Span span_;
    std::future<Computed> result_;  ///< Last, since its destructor waits for the thread that uses the rest.
};

}  // namespace tally::rollup
