#pragma once

#include "storage/db/connection.hpp"

/// Our own tables, `tallydbd_*`, which slurmdbd ignores. The numbered steps in sql/own/ make them.
///
/// A site may drop any of them, a backup leaves one out, and tallyctl also reads databases that only slurmdbd has
/// served. So a reader must work without them, and a step must bear being run again. A step must also leave what it
/// finds usable by older releases of tallydbd, to which a site may go back.
namespace tally::storage::schema {

/// The number of the last step that has run. 0 means a database of 0.2.0 or of slurmdbd.
u32 last_own_step(Connection& db);

/// Runs the steps that have not run, and those whose tables are missing. If there are none, it only reads; otherwise it
/// commits any open transaction.
void prepare_own_tables(Connection& db);

}  // namespace tally::storage::schema
