#include "storage/admin/audit_log.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/text.hpp"
#include "storage/db/columns.hpp"

namespace tally::storage::admin {

namespace {

constexpr auto entry_columns = [](auto& column, Is<AuditEntry> auto& entry) {
    column("id", entry.id);
    column("timestamp", entry.time);
    column("action", entry.action);
    column("name", entry.where);
    column("actor", entry.actor);
    column("info", entry.info);
    column("cluster", entry.clusters);
};

Filter matching(const AuditQuery& query) {
    Filter filter;
    filter.any_number("action", query.actions).any_of("actor", query.actors).any_number("id", query.ids);
    filter.any(query.infos, [](const std::string& part) { return Sql("instr(info, ?)", part); });
    filter.any(query.names,
               [](const std::string& part) { return Sql("locate(?, convert(name using utf8mb4)) > 0", part); });
    if (query.start) filter.require("timestamp >= ?", query.start);
    if (query.end) filter.require("timestamp < ?", query.end);
    return filter;
}

/// The ids in words such as `(id_assoc=1 || id_assoc=2)`.
std::vector<u32> assoc_ids(std::string_view words) {
    constexpr std::string_view mark = "id_assoc=";
    std::vector<u32> ids;
    for (auto at = words.find(mark); at != std::string_view::npos; at = words.find(mark, at + 1)) {
        std::from_chars(words.data() + at + mark.size(), words.data() + words.size(), ids.emplace_back());
    }
    return ids;
}

struct Holder {
    std::string account;
    std::string user;
};

/// The holder of each association, read once for each cluster that is asked for.
class Holders {
public:
    explicit Holders(Connection& db) : db_(db) {}

    std::vector<Holder> named_by(const AuditEntry& entry) {
        std::vector<Holder> found;
        const auto ids = assoc_ids(text(entry.where));
        if (ids.empty() || !filled(entry.clusters)) return found;
        const auto& known = of(*entry.clusters);
        for (const u32 id : ids) {
            if (const auto holder = known.find(id); holder != known.end()) found.push_back(holder->second);
        }
        return found;
    }

private:
    const std::map<u32, Holder>& of(const std::string& name) {
        const auto [entry, is_new] = clusters_.try_emplace(name);
        if (!is_new) return entry->second;
        for (const ClusterName& cluster : chosen_clusters(db_, Strings{name})) {
            for (Rows rows = db_.stream(Sql("select id_assoc, acct, user from ?", cluster.table("assoc")));
                 rows.next();) {
                entry->second[rows.get<u32>(0)] = {rows.get<std::string>(1), rows.get<std::string>(2)};
            }
        }
        return entry->second;
    }

    Connection& db_;
    std::map<std::string, std::map<u32, Holder>> clusters_;
};

bool allows(const List<std::string>& wanted, std::string_view name) {
    return !filled(wanted) || has_name(*wanted, name);
}

/// Whether the entry's words hold one of the names, or there are none to look for.
bool mentions(const AuditEntry& entry, const std::string& column, const List<std::string>& names) {
    return !filled(names) || std::ranges::any_of(*names, [&](const std::string& name) {
        return same_name(text(entry.where), name) ||
               folded(text(entry.where)).find(folded(in_quotes(name))) != std::string::npos ||
               text(entry.info).find(column + '=' + in_quotes(name)) != std::string::npos;
    });
}

/// Whether the entry is about the accounts, users and clusters in the query: by name, or by changing their
/// associations.
bool concerns(const AuditEntry& entry, const AuditQuery& query, Holders& holders) {
    const bool on_cluster = allows(query.clusters, text(entry.clusters));
    if (mentions(entry, "acct", query.accounts) && mentions(entry, "user", query.users) &&
        (on_cluster || mentions(entry, "cluster", query.clusters))) {
        return true;
    }
    if (!on_cluster || entry.action == static_cast<u16>(MessageType::add_assocs)) return false;
    return std::ranges::any_of(holders.named_by(entry), [&](const Holder& holder) {
        return allows(query.accounts, holder.account) && allows(query.users, holder.user);
    });
}

/// Each name once. The server sorts by capitals, which puts `_` after the letters.
Text listed(const std::vector<Holder>& holders, std::string Holder::* field) {
    std::map<std::string, std::string> by_capitals;
    for (const Holder& holder : holders) by_capitals.emplace(upper_case(holder.*field), holder.*field);
    Strings names;
    for (auto& [capitals, name] : by_capitals) names.push_back(std::move(name));
    return null_if_empty(join(names, ","));
}

void name_holders(AuditEntry& entry, Holders& holders) {
    const std::vector<Holder> named = holders.named_by(entry);
    entry.accounts = listed(named, &Holder::account);
    entry.users = listed(named, &Holder::user);
}

}  // namespace

std::vector<AuditEntry> list_audit_entries(Connection& db, const AuditQuery& query) {
    auto entries = select<AuditEntry>(db, entry_columns,
                                      Sql("from txn_table where ? order by timestamp, id", matching(query).sql()));
    Holders holders(db);
    std::erase_if(entries, [&](const AuditEntry& entry) { return !concerns(entry, query, holders); });
    for (AuditEntry& entry : entries) {
        if (query.with_assoc_info) name_holders(entry, holders);
    }
    return entries;
}

}  // namespace tally::storage::admin
