#pragma once

#include "daemon/controllers.hpp"
#include "daemon/history_guard.hpp"
#include "daemon/late_users.hpp"
#include "daemon/limits.hpp"
#include "daemon/open_change.hpp"
#include "daemon/replica.hpp"
#include "daemon/reply.hpp"
#include "daemon/rollups.hpp"
#include "daemon/setup.hpp"
#include "daemon/statistics.hpp"

namespace tally::daemon {

/// What all sessions share. Each member may be used from any thread.
struct Services {
    Services(CurrentSetup& current, storage::Pool& connections)
        : setup(current), pool(connections), controllers(current) {}

    CurrentSetup& setup;
    storage::Pool& pool;
    Controllers controllers;
    WriterGate writers{limits::writer_wait, limits::writer_silence};
    LateUsers late_users;
    ReplySpace reply_space;
    Statistics statistics;
    RightOfWay right_of_way;
    Rollups rollups{setup, pool.login(), statistics, right_of_way};
    HistoryGuard history{setup.get()->config};
    Replica replica{setup.get()->config, pool.login()};

    /// The ids of the QOS in `DefaultQOS`, which a new cluster gets. Set before the first client is served.
    Shared<std::vector<u32>> default_qos{std::vector<u32>()};

    /// Reads the configuration files again. Throws, and keeps the old settings, if they are wrong.
    std::function<void()> reconfigure;
};

}  // namespace tally::daemon
