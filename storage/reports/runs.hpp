#pragma once

#include "storage/reports/choice.hpp"
#include "storage/usage/records.hpp"

namespace tally::storage::reports {

/// Visits each run that touches the span, with its times, TRES and suspensions, and the labels that `group_by` asks
/// for. It holds one at a time, and `visit` must not use `db`. Run it in a snapshot.
void for_each_run(Connection& db, const Scope& scope, Span span, u32 group_by,
                  const std::function<void(const protocol::UsageLabels&, const usage::Job&)>& visit);

}  // namespace tally::storage::reports
