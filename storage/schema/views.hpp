#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// The views CLUSTER_job_tres, which give a site's own SQL a row for each job and TRES.
///
/// A view can break a site's own mariadb-dump, which needs more rights for it and fails on one whose tables are gone.
/// So a database has them only if we made it, if it has one already, or after `tallyctl schema views add`. Nothing here
/// waits more than 1 s for a lock, and nothing replaces or drops a site's own table or view of such a name.
namespace tally::storage::schema {

/// Notes that every cluster is to have its view, from now on.
void want_views(Connection& db);

/// For `tallyctl schema views`. Each returns the names of the views that it made or dropped, and throws on a failure.
std::vector<std::string> add_views(Connection& db);
std::vector<std::string> remove_views(Connection& db);

/// If views are wanted, makes the missing ones of these clusters. Drops every view whose tables are gone. A failure is
/// only logged, so that it holds up neither a start nor a new cluster.
void tend_views(Connection& db, const std::vector<ClusterName>& clusters);

/// For a daemon that stops: drops the empty views of clusters that have never reported their nodes or a job. slurmdbd
/// drops the tables of such a cluster when it is removed, and would leave the view broken. `tend_views` makes them
/// again.
void drop_views_of_unused_clusters(Connection& db);

}  // namespace tally::storage::schema
