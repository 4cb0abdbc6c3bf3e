#pragma once

#include <condition_variable>
#include <future>
#include <thread>

#include "common/state/journal/journal.hpp"
#include "storage/intake/store.hpp"

namespace tally::daemon {

struct Services;

/// The way from a controller's queue to the database. Records are appended to the journal, and a thread for each
/// cluster stores them from there in order, so that one cluster's trouble holds up no other. Only
/// `limits::clusters_storing_at_once` of them are in the database together.
class Lanes {
public:
    using Outcomes = std::optional<storage::intake::StoreResult>;

    explicit Lanes(Services& services) : services_(services) {}

    /// Returns once the messages may be acknowledged: with their outcomes if the database has committed them, or with
    /// none if they are on disk in the journal. If the journal cannot take them they are stored at once, and some may
    /// be deferred. Throws if the controller must keep them all.
    Outcomes take(const storage::ClusterName& cluster, std::span<const storage::intake::Record> messages);

    /// Starts work on what waits in the journal from before.
    void resume();

    /// Whether the cluster's records wait for a database that takes no writes, so that no request should wait for it.
    bool is_stuck(const std::string& cluster);

    /// Lets the transactions that are under way end, for a second at most, and begins no more.
    void stop();

private:
    using Journal = common::journal::Journal;

    struct Lane {
        std::mutex mutex;
        std::condition_variable_any changed;
        bool has_work = false;
        bool is_storing = false;
        /// The entry whose sender waits for the commit. It gets no outcomes if that fails.
        u64 awaited = 0;
        std::promise<Outcomes> outcomes;
        std::jthread thread;
    };

    Lane& lane_of(const std::string& cluster);
    Outcomes append_and_wait(Journal& journal, const std::string& cluster,
                             std::span<const storage::intake::Record> messages);
    storage::intake::StoreResult store_at_once(const storage::ClusterName& cluster,
                                               std::span<const storage::intake::Record> messages);
    void run(const std::string& cluster, Lane& lane, const std::stop_token& stop);
    bool store_next(Journal& journal, const std::string& cluster, Lane& lane, bool must_settle);
    storage::intake::StoreResult store_with(
        const std::string& cluster, const std::function<storage::intake::StoreResult(storage::Connection&)>& store);

    Services& services_;
    std::mutex mutex_;
    bool stopped_ = false;
    std::map<std::string, Lane> lanes_;
};

}  // namespace tally::daemon
