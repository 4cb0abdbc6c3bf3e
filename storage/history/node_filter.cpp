#include "storage/history/node_filter.hpp"

#include <algorithm>

#include "protocol/hostlist.hpp"
#include "storage/history/conditions.hpp"

namespace tally::storage {

NodeFilter::NodeFilter(Connection& db, const ClusterName& cluster, const std::string& hostlist, Time start, Time end) {
    std::vector<std::string> wanted = protocol::expand_hostlist(hostlist);
    std::ranges::sort(wanted);
    Rows rows = db.query(
        Sql("select time_start, time_end, cluster_nodes from ? where node_name = '' and cluster_nodes != '' and ?",
            cluster.table("event"), start ? overlapping(start, end) : Sql("true")));
    while (rows.next()) {
        Period period{};
        rows.read(period.start, period.end);
        const std::vector<std::string> nodes = protocol::expand_hostlist(rows.view(2));
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            if (std::ranges::binary_search(wanted, nodes[at])) period.positions.push_back(at);
        }
        periods_.push_back(std::move(period));
    }
}

bool NodeFilter::matches(std::string_view node_inx, Time start) const {
    const auto period = std::ranges::find_if(
        periods_, [&](const Period& each) { return each.start <= start && (each.end == 0 || start < each.end); });
    if (period == periods_.end()) return false;
    return std::ranges::any_of(protocol::parse_node_index(node_inx), [&](const protocol::IndexRange& range) {
        const auto next = std::ranges::lower_bound(period->positions, range.first);
        return next != period->positions.end() && *next <= range.last;
    });
}

}  // namespace tally::storage
