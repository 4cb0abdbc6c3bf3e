#include "storage/admin/associations.hpp"

#include "storage/admin/assoc_rows.hpp"
#include "storage/admin/usage.hpp"

namespace tally::storage::admin {

namespace {

Association as_asked(const AssocTree& tree, const AssocNode& node, u32 flags) {
    using namespace assoc_query_flag;
    const bool inherits = !(flags & (without_parent_info | without_parent_limits));
    Association assoc = inherits ? tree.effective(node, flags & raw_qos) : uninherited(node, flags & raw_qos);
    if (flags & without_parent_info) assoc.parent_account.reset();
    return assoc;
}

}  // namespace

std::vector<Association> list_associations(Connection& db, const AssociationQuery& query) {
    std::vector<Association> found;
    for (const ClusterName& cluster : chosen_clusters(db, query.clusters)) {
        const std::size_t first = found.size();
        AssocTree tree = load_tree(db, cluster, query, TreeExtent::ancestors);
        for (const AssocNode& node : tree.nodes()) {
            if (node.matched) found.push_back(as_asked(tree, node, query.flags));
        }
        if (wants_usage(query)) fill_usage(db, cluster, std::span(found).subspan(first), query);
    }
    return found;
}

}  // namespace tally::storage::admin
