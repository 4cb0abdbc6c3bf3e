#include "storage/schema/views.hpp"

#include "base/log.hpp"
#include "storage/schema/script.hpp"

namespace tally::storage::schema {
namespace {

constexpr Literal cluster_views =
#include "sql/cluster_views.sql.inc"
    ;

}  // namespace

void create_view(Connection& db, const ClusterName& cluster) {
    try {
        run_script(db, cluster_views, &cluster);
    } catch (const DbError& error) {
        // slurmdbd needs no right to create views, so a site may not have granted it.
        if (error.fault() != Fault::denied) throw;
        log::warning("cluster {} gets no job_tres view: {}", cluster.str(), error.what());
    }
}

}  // namespace tally::storage::schema
