#pragma once

#include "common/state/empty_database_guard.hpp"
#include "daemon/limits.hpp"
#include "daemon/services/admin_transaction.hpp"
#include "daemon/services/controllers.hpp"
#include "daemon/services/journal_keeper.hpp"
#include "daemon/services/lanes.hpp"
#include "daemon/services/loaded_config.hpp"
#include "daemon/services/pending_unix_users.hpp"
#include "daemon/services/places.hpp"
#include "daemon/services/registrations.hpp"
#include "daemon/services/replica.hpp"
#include "daemon/services/reply.hpp"
#include "daemon/services/rollup_scheduler.hpp"
#include "daemon/services/statistics.hpp"
#include "protocol/rules.hpp"

namespace tally::daemon {

/// What all sessions share. Each member may be used from any thread.
struct Services {
    Services(CurrentConfig& current, storage::Pool& connections)
        : loaded(current), pool(connections), controllers(current) {}

    CurrentConfig& loaded;
    storage::Pool& pool;
    Controllers controllers;
    AdminLock admin_lock{limits::writer_wait};
    PendingUnixUsers pending_unix_users{pool, controllers};
    /// Who holds one for asking may wait for one for storing, but never the other way round.
    Places asking{limits::controllers_asking_at_once}, storing{limits::clusters_storing_at_once};
    ReplySpace reply_space;
    Statistics statistics;

    RollupScheduler rollups{loaded, pool.login(), statistics};
    common::EmptyDatabaseGuard empty_database_guard{loaded.get()->config};
    Replica replica{loaded.get()->config, pool.login()};

    /// The ids of the QOS in `DefaultQOS`, which a new cluster gets. Set before the first client is served.
    Shared<std::vector<u32>> default_qos{std::vector<u32>()};

    /// That of the database when it was last prepared, so that a handshake need not wait for it.
    std::atomic<protocol::Version> shape = protocol::newest_version;

    protocol::Rules rules() const { return protocol::rules_of(shape); }

    /// Reads the configuration files again. Throws, and keeps the old settings, if they are wrong.
    std::function<void()> reconfigure;

    JournalKeeper journal{loaded};
    Registrations registrations{*this};
    Lanes lanes{*this};  ///< Last, since its threads use all the others.
};

/// Follows every commit that the daemon makes on `db`: queues the updates for the controller of each cluster but
/// `except`, and notes that the database has been in use.
Controllers::Receipt publish_commit(Services& services, storage::Connection& db, protocol::Updates updates,
                                    std::string_view except = {});

/// Runs `work` in a transaction of its own, again after a conflict, keeps it in the journal, commits and publishes.
void commit_and_publish(Services& services, storage::Connection& db, const std::string& actor,
                        const std::function<void(storage::Change&)>& work, std::string_view except = {});

}  // namespace tally::daemon
