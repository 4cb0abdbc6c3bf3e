#pragma once

#include "storage/cluster_name.hpp"
#include "storage/db/connection.hpp"

/// The view CLUSTER_job_tres, which gives a site's own SQL a row for each job and TRES.
namespace tally::storage::schema {

void create_view(Connection& db, const ClusterName& cluster);

}  // namespace tally::storage::schema
