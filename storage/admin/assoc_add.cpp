#include "storage/admin/associations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "storage/admin/assoc_rows.hpp"
#include "storage/admin/tree_numbers.hpp"
#include "storage/schema/shape.hpp"

namespace tally::storage::admin {

namespace {

/// A new association's own limits, from what the client sent.
AssocNode new_node(Association given) {
    // `qos=` has nothing to clear here, and with slurmdbd it leaves a `qos+=` of the same command in force.
    if (given.qos) std::erase(*given.qos, "");
    AssocNode node = blank_node();
    node.change(given);
    if (node.own.default_qos == 0) node.own.default_qos = infinite;
    node.own.flags = given.flags & ~assoc_flag::transient;
    node.own.cluster = given.cluster;
    node.own.account = given.account;
    node.own.user = null_if_empty(text(given.user));
    if (node.own.user) node.own.partition = null_if_empty(text(given.partition));
    if (!node.own.user) node.own.parent_account = filled(given.parent_account) ? given.parent_account : "root";
    return node;
}

/// Every limit of a new row, so that a revived one keeps nothing of its past.
Assignments limit_assignments(const AssocNode& node, const Association& given) {
    Assignments values = plain_assignments(node.own);
    values.store("flags", node.own.flags);
    if (given.flags) values.tell(fmt::format("flags={}", node.own.flags));
    for_each_limit(
        [&](const auto& limit) {
            const std::string& tres = text(node.own.*limit.field);
            given.*limit.field ? values.set(limit.column, tres) : values.store(limit.column, tres);
        },
        group_tres, inherited_tres);
    values.store("qos", "").store("delta_qos", "");
    if (!node.qos.own.empty()) values.set("qos", stored_list(node.qos.own));
    if (!node.qos.edits.empty()) values.set("delta_qos", stored_list(node.qos.edits));
    if (!filled(given.qos)) values.tell("qos='', delta_qos=''");
    return values;
}

Key key_of(const Association& assoc) {
    return {{"user", text(assoc.user)}, {"acct", text(assoc.account)}, {"`partition`", text(assoc.partition)}};
}

void check_qos(Connection& db, Association given) {
    if (given.default_qos == 0) given.default_qos = no_val;
    check_qos_choice(db, given);
}

/// Adds associations to one cluster.
class ClusterAdder {
public:
    /// slurmdbd's audit rows differ a little by the form of the request.
    enum class Form { pattern, list };

    ClusterAdder(Edit& edit, ClusterName cluster, Form form)
        : edit_(edit), cluster_(std::move(cluster)), absent_(absent_columns(edit.db, cluster_, "assoc")), form_(form) {}

    const AssocNode* account(const std::string& name) {
        if (!tree_.has_account(name)) load_with_ancestors(edit_.db, cluster_, tree_, {name, "root"});
        return tree_.live_account(name);
    }

    /// Null if it exists.
    const Association* add(const Association& given) {
        AssocNode node = new_node(given);
        Association& own = node.own;
        const AssocNode* parent = account(node.parent_name());
        if (!parent) throw refusal(Code::invalid_parent_account);
        if (own.user && !has_name(users_, *own.user)) users_.push_back(*own.user);
        if (is_live(edit_.db, table(), key_of(own))) return nullptr;

        own.cluster = cluster_.str();
        own.parent_id = parent->own.id;
        own.lineage = lineage_below(text(parent->own.lineage), own);
        const bool is_default = own.user && given.is_default == 1 && may_become_default(own);
        if (form_ == Form::list) own.is_default = is_default;
        Assignments values = place_assignments(own, is_default);
        (values += limit_assignments(node, given)).drop(absent_);
        own.is_default = is_default;
        own.id = put_row(edit_, table(), key_of(own), values, "id_assoc");

        const AssocNode& added = tree_.insert(std::move(node));
        Association effective = tree_.effective(added);
        if (edit_.settings.rules.checks_default_qos && effective.user && !may_use_default_qos(effective))
            throw refusal(Code::no_remove_default_qos);
        // In this order: a controller that saw two defaults could settle on the old one, and then be left with none.
        if (is_default) {
            drop_other_defaults(edit_, cluster_, *added.own.user, *added.own.account);
            std::erase(users_, *added.own.user);
        }
        append(edit_.updates, UpdateType::add_assoc, std::move(effective));
        added_.emplace_back(&added.own, values.told());
        return &added.own;
    }

    /// Settles the users' defaults and the tree's numbers, and writes the audit rows.
    void finish() {
        if (!added_.empty()) renumber_tree(edit_, cluster_);
        for (const std::string& user : users_) ensure_default(user);
        // slurmdbd records a list twice, and the ids of all later audit rows follow from that.
        for (int copies = form_ == Form::list && edit_.settings.rules.audits_lists_twice ? 2 : 1; copies > 0;
             --copies) {
            for (const auto& [assoc, words] : added_) {
                audit(edit_, MessageType::add_assocs, any_assoc({assoc->id}), words, cluster_.str());
            }
        }
    }

private:
    Identifier table() const { return cluster_.table("assoc"); }

    bool may_become_default(const Association& assoc) {
        return !edit_.by_coordinator ||
               !edit_.db.value<int>(Sql("select 1 from ? where deleted = 0 and is_def = 1 and ? and not ?", table(),
                                        text_in("user", {*assoc.user}), text_in("acct", {*assoc.account})));
    }

    Assignments place_assignments(const Association& assoc, bool is_default) const {
        Assignments values;
        values.set("mod_time", edit_.now).tell("acct=" + in_quotes(*assoc.account)).store("is_def", is_default);
        if (form_ == Form::pattern) values.set("is_def", is_default);
        values.set_given("parent_acct", assoc.parent_account).tell("user=" + in_quotes(text(assoc.user)));
        if (assoc.user) values.tell("`partition`=" + in_quotes(text(assoc.partition)));
        return values.set("id_parent", std::to_string(assoc.parent_id)).set("lineage", *assoc.lineage);
    }

    /// A user without a default account gets their newest.
    void ensure_default(const std::string& user) {
        if (edit_.settings.allow_no_default_account) return;
        Rows rows =
            edit_.db.query(Sql("select is_def, acct, id_assoc, ? from ? where deleted = 0 and ? order by is_def "
                               "desc, creation_time desc, acct",
                               assoc_flags(edit_.db, cluster_), table(), text_in("user", {user})));
        std::vector<u32> ids;
        for (Text chosen; rows.next() && !rows.get<bool>(0);) {
            if (!chosen) chosen = rows.view(1);
            if (rows.view(1) != *chosen) continue;
            ids.push_back(rows.get<u32>(2));
            append(
                edit_.updates, UpdateType::modify_assoc,
                Association{.cluster = cluster_.str(), .flags = rows.get<u32>(3), .id = ids.back(), .is_default = 1});
        }
        update_rows(edit_, table(), in_batches("id_assoc", ids), Assignments().store("is_def", 1));
    }

    Edit& edit_;
    ClusterName cluster_;
    const AbsentColumns absent_;
    Form form_;
    AssocTree tree_;
    Strings users_;  ///< Those who may lack a default account.
    std::vector<std::pair<const Association*, std::string>> added_;
};

/// Adds what one pattern asks for, cluster by cluster.
struct PatternAdder {
    Edit& edit;
    const AssociationPattern& pattern;
    const Strings& new_users;
    const Text& default_account;
    AddReport report;

    bool add(ClusterAdder& on_cluster, const Association& assoc) {
        const Association* added = on_cluster.add(assoc);
        if (!added) return false;
        if (report.text.empty()) report.text = " Associations =\n";
        report.text += "  " + label(*added, 20) + '\n';
        report.added = true;
        return true;
    }

    void add_accounts(std::optional<ClusterAdder>& on_cluster, const std::string& cluster) {
        Association assoc = pattern.assoc;
        assoc.user.reset();
        const std::string parent = filled(assoc.parent_account) ? *assoc.parent_account : "root";
        if (!on_cluster || !on_cluster->account(parent)) throw missing_parent(parent, cluster);
        for (const std::string& account : items(pattern.accounts)) {
            assoc.account = account;
            if (add(*on_cluster, assoc)) continue;
            report.text += fmt::format("Already existing account {} on cluster {}\n", account, cluster);
        }
    }

    void add_users(std::optional<ClusterAdder>& on_cluster, const std::string& cluster) {
        bool first_account = true;
        for (const std::string& account : items(pattern.accounts)) {
            if (!on_cluster || !on_cluster->account(account)) {
                report.text += fmt::format("No account {} on cluster {}, skipping.\n", account, cluster);
                continue;
            }
            for (const std::string& user : *pattern.users) {
                const bool is_default =
                    default_account ? same_name(*default_account, account) : first_account && has_name(new_users, user);
                add_user(*on_cluster, account, user, is_default);
            }
            first_account = false;
        }
    }

    void add_user(ClusterAdder& on_cluster, const std::string& account, const std::string& user, bool is_default) {
        Association assoc = pattern.assoc;
        assoc.account = account;
        assoc.user = user;
        assoc.is_default = is_default;
        for (const std::string& partition : filled(pattern.partitions) ? *pattern.partitions : Strings{""}) {
            assoc.partition = partition;
            if (add(on_cluster, assoc)) assoc.is_default = 0;
        }
    }

    static Error missing_parent(const std::string& parent, const std::string& cluster) {
        if (parent != "root") {
            return {Code::invalid_parent_account,
                    fmt::format("No parent account '{}' on cluster '{}'", parent, cluster)};
        }
        return {
            Code::invalid_cluster_name,
            fmt::format("Cluster '{}' has not been added yet, please contact your admin before adding accounts to it",
                        cluster)};
    }
};

Strings default_qos_ids(Edit& edit) {
    Strings ids;
    for (const u32 id : edit.db.column<u32>(
             Sql("select id from qos_table where deleted = 0 and id in (?) order by id", edit.settings.default_qos))) {
        ids.push_back(std::to_string(id));
    }
    return ids;
}

}  // namespace

AddReport add_associations(Edit& edit, const AssociationPattern& pattern, const Strings& new_users,
                           const Text& default_account) {
    check_qos(edit.db, pattern.assoc);
    const auto live = chosen_clusters(edit.db, std::nullopt);
    Strings names = items(pattern.clusters);
    if (names.empty()) std::ranges::transform(live, std::back_inserter(names), &ClusterName::str);

    PatternAdder adder{edit, pattern, new_users, default_account};
    for (const std::string& name : names) {
        std::optional<ClusterAdder> on_cluster;
        for (const ClusterName& cluster : live) {
            if (same_name(cluster.str(), name)) on_cluster.emplace(edit, cluster, ClusterAdder::Form::pattern);
        }
        pattern.users ? adder.add_users(on_cluster, name) : adder.add_accounts(on_cluster, name);
        if (on_cluster) on_cluster->finish();
    }
    return adder.report;
}

void add_associations(Edit& edit, const std::vector<Association>& assocs) {
    std::map<std::string, std::vector<const Association*>> by_cluster;
    for (const Association& assoc : assocs) by_cluster[text(assoc.cluster)].push_back(&assoc);
    for (const auto& [cluster, additions] : by_cluster) {
        ClusterAdder on_cluster(edit, live_cluster(edit.db, cluster), ClusterAdder::Form::list);
        for (const Association* assoc : additions) {
            if (!filled(assoc->account)) throw Error(Code::error, "An association needs an account");
            check_qos(edit.db, *assoc);
            on_cluster.add(*assoc);
        }
        on_cluster.finish();
    }
}

void add_root_associations(Edit& edit, const ClusterName& cluster, Association root,
                           const std::function<void(const Assignments&)>& audit_cluster) {
    check_qos(edit.db, root);
    if (!filled(root.qos)) root.qos = default_qos_ids(edit);
    if (edit.settings.rules.checks_default_qos && root.default_qos != 0 && root.default_qos != infinite &&
        is_given(root.default_qos)) {
        root.qos->push_back(std::to_string(root.default_qos));
    }
    root.cluster = cluster.str();
    root.account = "root";
    root.user.reset();
    AssocNode node = new_node(root);
    node.own.parent_account.reset();
    node.own.lineage = "/";

    Assignments values = Assignments().set("mod_time", edit.now).store("lineage", "/").store("id_parent", 0);
    (values += limit_assignments(node, root)).drop(absent_columns(edit.db, cluster, "assoc"));
    if (!is_live(edit.db, cluster.table("assoc"), key_of(node.own))) {
        node.own.id = put_row(edit, cluster.table("assoc"), key_of(node.own), values, "id_assoc");
        append(edit.updates, UpdateType::add_assoc, uninherited(node));
    }
    audit_cluster(values);
    add_associations(edit, {Association{.account = "root",
                                        .cluster = cluster.str(),
                                        .flags = assoc_flag::block_add,
                                        .is_default = 1,
                                        .user = "root"}});
}

}  // namespace tally::storage::admin
