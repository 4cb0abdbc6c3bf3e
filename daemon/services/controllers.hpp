#pragma once

#include <map>

#include "daemon/services/update_queue.hpp"

namespace tally::daemon {

/// The clusters whose controllers have registered, and the updates owed to them.
class Controllers {
public:
    /// One published set of updates, in each queue.
    using Receipt = std::vector<std::pair<std::shared_ptr<UpdateQueue>, u64>>;

    explicit Controllers(const CurrentConfig& loaded) : loaded_(loaded) {}

    /// Keeps updates for a controller that is yet to register with this process.
    void expect(const std::string& cluster);

    /// Makes this session the cluster's controller, in place of any earlier one. An external cluster has no address,
    /// and gets no updates.
    void attach(const std::string& cluster, u64 session, std::optional<ControllerAddress> address);

    /// False if another session has taken over.
    bool detach(const std::string& cluster, u64 session);

    /// The session of the cluster's controller; 0 for none.
    u64 session_of(const std::string& cluster);

    /// Drops a cluster's queued updates. Its controller is loading everything afresh, and they would undo that.
    void forget_backlog(const std::string& cluster);

    /// Queues committed updates for every cluster but `except`.
    Receipt publish(protocol::Updates updates, std::string_view except = {});

    /// Waits, for a few seconds at most, until the controllers that are present have them.
    static void await(const Receipt& receipt);

private:
    struct Entry {
        u64 session = 0;
        std::shared_ptr<UpdateQueue> queue;
    };

    UpdateQueue& queue_of(const std::string& cluster);

    const CurrentConfig& loaded_;
    std::mutex mutex_;
    std::map<std::string, Entry> entries_;
};

/// Asks a controller to register again. Throws if it cannot be reached.
void request_registration(const ControllerAddress& address, const LoadedConfig& loaded);

}  // namespace tally::daemon
