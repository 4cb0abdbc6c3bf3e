#pragma once

#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

std::vector<Qos> list_qos(Connection& db, const QosQuery& query);

void add_qos(Edit& edit, const std::vector<Qos>& all);

Strings modify_qos(Edit& edit, const QosQuery& query, const Qos& changes);

/// Also takes them from the associations that may use them and the QOS that preempt them.
Strings remove_qos(Edit& edit, const QosQuery& query);

}  // namespace tally::storage::admin
