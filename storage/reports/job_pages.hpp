#pragma once

#include "storage/reports/choice.hpp"

/// Lists jobs in pages, by their primary key, so that neither side holds more than a page and no transaction stays
/// open.
namespace tally::storage::reports {

/// Where the cluster's first page begins; none if no job can match.
std::optional<protocol::PagePosition> first_position(Connection& db, const Scope& scope,
                                                     const protocol::JobPageQuery& query, Time now);

/// Adds the jobs of one page, and moves the position past them. False if it was the cluster's last.
bool read_page(Connection& db, const Scope& scope, const protocol::JobPageQuery& query, Time now,
               protocol::PagePosition& position, std::vector<protocol::JobLine>& jobs);

}  // namespace tally::storage::reports
