#include "daemon/services/registrations.hpp"

#include "daemon/services/services.hpp"
#include "storage/admin/clusters.hpp"
#include "storage/admin/federations.hpp"
#include "storage/intake/events.hpp"
#include "storage/schema/clusters.hpp"

namespace tally::daemon {
namespace {

using storage::Change, storage::ClusterName, storage::StoredController;

/// The members of a federation learn each other's addresses from us.
void announce_federations(Change& change) {
    storage::admin::Edit edit{change};
    storage::admin::announce_federations(edit);
}

}  // namespace

bool is_external(u32 cluster_flags) {
    return cluster_flags != no_val && (cluster_flags & protocol::cluster_flag::external);
}

void Registrations::claim(const std::string& cluster, Claim claim) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[cluster];
    entry.claim = std::move(claim);
    entry.is_due = true;
}

bool Registrations::is_claimed_by(const std::string& cluster, u64 session) {
    const std::scoped_lock lock(mutex_);
    const std::optional<Claim>& claim = entries_[cluster].claim;
    return claim && claim->session == session;
}

void Registrations::repeat_claim(const std::string& cluster) {
    const std::scoped_lock lock(mutex_);
    entries_[cluster].is_due = true;
}

void Registrations::turn_away(const std::string& host, u32 uid, const std::string& cluster) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[cluster];
    entry.turned_away = {host, uid};
    entry.turned_away_until = std::chrono::steady_clock::now() + limits::turned_away;
}

bool Registrations::is_turned_away(const std::string& host, u32 uid, const std::string& cluster) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(cluster);
    return found != entries_.end() && found->second.turned_away == std::pair(host, uid) &&
           std::chrono::steady_clock::now() < found->second.turned_away_until;
}

void Registrations::create_cluster(storage::Connection& db, const std::string& cluster, const std::string& actor,
                                   const protocol::RegisterController& request) {
    storage::create_cluster_tables(db, ClusterName(cluster));
    const protocol::Cluster added{.flags = request.flags, .id = static_cast<u16>(request.cluster_id), .name = cluster};
    const auto add = [&](Change& change) {
        storage::admin::Edit edit{change, {.default_qos = *services_.default_qos.get(), .rules = services_.rules()}};
        storage::admin::add_clusters(edit, {added});
    };
    commit_and_publish(services_, db, actor, add, cluster);
    log::info("added the cluster {}", cluster);
}

StoredController Registrations::store_request(storage::Connection& db, const std::string& cluster, const Claim& claim) {
    protocol::RegisterController request = claim.request.value();
    if (request.port == 0) throw protocol::Error(protocol::Code::bad_address, "Request to register was incomplete");
    if (!storage::stored_controller(db, ClusterName(cluster))) {
        request.flags |= protocol::cluster_flag::registering;
        create_cluster(db, cluster, claim.actor, request);
        if (!services_.rules().marks_self_added_clusters) request.flags = claim.request->flags;
    }
    StoredController registered{.host = claim.host,
                                .port = request.port,
                                .version = claim.version,
                                .dimensions = request.dimensions,
                                .flags = request.flags,
                                .select_plugin = request.select_plugin};
    const auto store = [&](Change& change) {
        const StoredController stored = storage::stored_controller(db, ClusterName(cluster)).value();
        if (is_external(request.flags) && !is_external(stored.flags))
            throw protocol::Error(protocol::Code::access_denied, "Can't register to non-external cluster");
        registered.cluster = stored.cluster;
        registered.cluster_id = stored.cluster_id;
        if (request.cluster_id != stored.cluster_id && storage::adopt_cluster_id(db, stored, request.cluster_id)) {
            log::info("cluster {} takes the id {} that its controller has, in place of the unused {}", stored.cluster,
                      request.cluster_id, stored.cluster_id);
            registered.cluster_id = static_cast<u16>(request.cluster_id);
        }
        storage::store_registration(change, registered);
        announce_federations(change);
    };
    commit_and_publish(services_, db, claim.actor, store, cluster);
    return registered;
}

/// A claim without a session stands for records whose controller has gone since it sent them.
StoredController Registrations::store_return(storage::Connection& db, const std::string& cluster, const Claim& claim) {
    if (!storage::stored_controller(db, ClusterName(cluster))) {
        log::warning(
            "records have come for cluster {}, which the database lacks. Its controller gets no updates until it "
            "registers: run scontrol reconfigure there",
            cluster);
        create_cluster(db, cluster, claim.actor, {.flags = protocol::cluster_flag::registering});
    }
    StoredController stored = storage::stored_controller(db, ClusterName(cluster)).value();
    stored.host = claim.host;
    stored.port = stored.last_port;
    if (claim.session != 0)
        commit_and_publish(services_, db, claim.actor, [&](Change&) { storage::restore_address(db, stored); });
    return stored;
}

u16 Registrations::store_claim(storage::Connection& db, const std::string& cluster) {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[cluster];
    if (!std::exchange(entry.is_due, false)) return 0;
    const Claim claim = entry.claim.value_or(Claim{.actor = services_.loaded.get()->config.slurm_user});
    const auto still_holds = [&] { return entry.claim && entry.claim->session == claim.session; };
    lock.unlock();
    StoredController stored;
    try {
        stored = claim.request ? store_request(db, cluster, claim) : store_return(db, cluster, claim);
    } catch (const std::exception& error) {
        lock.lock();
        if (storage::fault_of(error)) entry.is_due = true;
        if (!storage::fault_of(error) && still_holds()) entry.claim.reset();
        throw;
    }
    lock.lock();
    if (still_holds()) {
        entry.stored = stored;
        entry.actor = claim.actor;
        std::optional<ControllerAddress> address;
        if (!is_external(stored.flags) && stored.port != 0) address = {claim.host, stored.port, claim.version};
        services_.controllers.attach(cluster, claim.session, address);
    }
    return stored.cluster_id;
}

void Registrations::release(const std::string& cluster, u64 session) {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[cluster];
    if (entry.claim && entry.claim->session == session) entry.claim.reset();
    if (!services_.controllers.detach(cluster, session)) return;
    const Entry gone = entry;
    lock.unlock();
    log::info("the controller of {} has disconnected", cluster);
    try {
        store_absence(gone.stored, gone.actor);
    } catch (const std::exception& error) {
        log::error("cannot note that the controller of {} has left: {}", cluster, error.what());
    }
}

void Registrations::store_absence(const StoredController& controller, const std::string& actor) {
    const Places::Place place = services_.storing.take();
    const storage::Pool::Lease db = services_.pool.acquire();
    db->limit_lock_waits(limits::lock_wait);
    const auto store = [&](Change& change) {
        if (!storage::clear_address(change, controller)) return;
        announce_federations(change);
        if (!services_.loaded.get()->config.track_slurmctld_down || is_external(controller.flags)) return;
        storage::intake::Context context(change, ClusterName(controller.cluster));
        storage::intake::store_controller_absence(context);
    };
    commit_and_publish(services_, *db, actor, store, controller.cluster);
}

}  // namespace tally::daemon
