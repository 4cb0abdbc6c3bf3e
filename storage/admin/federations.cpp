#include "storage/admin/federations.hpp"

#include <algorithm>

#include "storage/admin/clusters.hpp"
#include "storage/db/columns.hpp"

namespace tally::storage::admin {

namespace {

const Identifier federation_table("federation_table");

/// A job's id has six bits for its cluster.
constexpr u32 members_max = 63;

constexpr auto federation_columns = [](auto& column, Is<Federation> auto& federation) {
    column("name", federation.name);
    column("flags", federation.flags);
};

Sql matching(const FederationQuery& query, bool with_deleted) {
    Filter filter = live_rows(with_deleted).any_of("name", query.names);
    if (filled(query.clusters)) {
        filter.require("name in (select federation from cluster_table where deleted = 0 and ?)",
                       text_in("name", *query.clusters));
    }
    return Sql("from ? where ? order by name", federation_table, filter.sql());
}

Strings matching_names(Connection& db, const FederationQuery& query) {
    return db.column<std::string>(Sql("select name ?", matching(query, false)));
}

void place(Edit& edit, const std::string& cluster, const std::string& federation, u32 id, u32 state) {
    update_rows(edit, cluster_table, {text_in("name", {cluster})},
                Assignments().store("federation", federation).store("fed_id", id).store("fed_state", state));
}

/// Applies `+cluster` and `-cluster`, or replaces the members.
void change_members(Edit& edit, const std::string& federation, const Strings& edits) {
    const auto old = edit.db.column<std::string>(
        Sql("select name from cluster_table where deleted = 0 and ?", text_in("federation", {federation})));
    const Strings members = edited(old, edits);
    for (const std::string& cluster : old) {
        if (!has_name(members, cluster)) place(edit, cluster, "", 0, federation_state::none);
    }
    for (const std::string& cluster : members) {
        if (has_name(old, cluster)) continue;
        place(edit, cluster, federation, federation_id(edit.db, federation, cluster), federation_state::active);
    }
}

Strings member_edits(const Federation& federation) {
    Strings edits;
    for (const Cluster& cluster : items(federation.clusters)) {
        if (cluster.name) edits.push_back(*cluster.name);
    }
    return edits;
}

}  // namespace

std::vector<Federation> list_federations(Connection& db, const FederationQuery& query) {
    auto federations = select<Federation>(db, federation_columns, matching(query, query.with_deleted));
    for (Federation& federation : federations)
        federation.clusters = list_clusters(db, {.federations = Strings{*federation.name}});
    return federations;
}

void announce_federations(Edit& edit) {
    std::erase_if(edit.updates, [](const Update& update) { return update.type == UpdateType::federations; });
    edit.updates.push_back({UpdateType::federations, list_federations(edit.db, {})});
}

u32 federation_id(Connection& db, const std::string& federation, const std::string& cluster) {
    const Sql ids("select fed_id from cluster_table where deleted = 0 and ?", text_in("federation", {federation}));
    if (const auto own = db.value<u32>(Sql("? and ?", ids, text_in("name", {cluster})))) return *own;
    const auto taken = db.column<u32>(ids);
    for (u32 id = 1; id <= members_max; ++id) {
        if (std::ranges::find(taken, id) == taken.end()) return id;
    }
    throw refusal(Code::federation_full);
}

void add_federations(Edit& edit, const std::vector<Federation>& federations) {
    for (const Federation& federation : federations) {
        if (!filled(federation.name)) throw Error(Code::error, "A federation needs a name");
        if (federation.clusters && federations.size() > 1) throw refusal(Code::federation_multiple);
        const Assignments values = Assignments().set("mod_time", edit.now).edit_flags(federation.flags);
        put_row(edit, federation_table, {{"name", *federation.name}}, values);
        change_members(edit, *federation.name, member_edits(federation));
        audit(edit, MessageType::add_federations, *federation.name, values.told());
    }
    announce_federations(edit);
}

Strings modify_federations(Edit& edit, const FederationQuery& query, const Federation& changes) {
    const Assignments values = Assignments().edit_flags(changes.flags);
    if (values.empty() && !filled(changes.clusters)) throw refusal(Code::no_change);
    const Strings names = matching_names(edit.db, query);
    if (changes.clusters && std::max(names.size(), items(query.names).size()) > 1)
        throw refusal(Code::federation_multiple);
    if (names.empty()) return names;
    change_members(edit, names.front(), member_edits(changes));
    modify_named(edit, MessageType::modify_federations, federation_table, names, values);
    announce_federations(edit);
    return names;
}

Strings remove_federations(Edit& edit, const FederationQuery& query) {
    const Strings names = matching_names(edit.db, query);
    for (const std::string& name : names) {
        change_members(edit, name, {""});
        retire_rows(edit, federation_table, {text_in("name", {name})}, false, Assignments().store("flags", 0));
        audit(edit, MessageType::remove_federations, any_named("name", {name}), std::nullopt);
    }
    if (!names.empty()) announce_federations(edit);
    return names;
}

}  // namespace tally::storage::admin
