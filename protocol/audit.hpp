#pragma once

#include "base/types.hpp"

namespace tally::protocol {

/// One change in the audit table, which sacctmgr calls a transaction.
struct AuditEntry {
    Text accounts;
    u16 action = 0;  ///< The type of the request.
    Text actor;
    Text clusters;
    u32 id = 0;
    Text info;
    Time time = 0;
    Text users;
    Text where;
};

struct AuditQuery {
    List<std::string> accounts;
    List<std::string> actions;
    List<std::string> actors;
    List<std::string> clusters;
    List<std::string> format;
    List<std::string> ids;
    List<std::string> infos;
    List<std::string> names;
    Time end = 0;
    Time start = 0;
    List<std::string> users;
    u16 with_assoc_info = 0;
};

}  // namespace tally::protocol
