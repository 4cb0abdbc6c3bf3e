#pragma once

#include "protocol/audit.hpp"
#include "storage/admin/edit.hpp"

namespace tally::storage::admin {

/// `sacctmgr show transactions`, oldest first.
std::vector<AuditEntry> list_audit_entries(Connection& db, const AuditQuery& query);

}  // namespace tally::storage::admin
