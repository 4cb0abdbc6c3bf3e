#include "daemon/handlers/registration.hpp"

#include <fmt/core.h>

#include "storage/admin/clusters.hpp"
#include "storage/admin/federations.hpp"
#include "storage/admin/tres.hpp"
#include "storage/intake/events.hpp"
#include "storage/schema/clusters.hpp"

namespace tally::daemon {
namespace {

using namespace protocol;
using storage::Change;
using storage::StoredController;

bool is_external(u32 flags) { return flags != no_val && (flags & cluster_flag::external); }

void attach(Call& call, u16 port, bool external) {
    Session& session = call.session;
    session.registration = {port, external};
    std::optional<ControllerAddress> address;
    if (!external && port != 0) address = {session.host, port, session.version};
    call.services.controllers.attach(session.cluster, session.id, address);
}

/// The members of a federation learn each other's addresses from us.
void announce_federations(Change& change) {
    storage::admin::Edit edit{change};
    storage::admin::announce_federations(edit);
}

void create_cluster(Call& call, const RegisterController& request) {
    storage::create_cluster_tables(call.db(), call.cluster());
    const Cluster cluster{
        .flags = request.flags, .id = static_cast<u16>(request.cluster_id), .name = call.session.cluster};
    const auto add = [&](Change& change) {
        storage::admin::Edit edit{change, {.default_qos = *call.services.default_qos.get()}};
        storage::admin::add_clusters(edit, {cluster});
    };
    call.commit_now(add, call.session.cluster);
    log::info("added the cluster {}", call.session.cluster);
}

/// Returns the cluster's id.
u16 store_registration(Call& call, RegisterController request) {
    const Session& session = call.session;
    if (request.port == 0) throw Error(Code::bad_address, "Request to register was incomplete");
    if (!storage::stored_controller(call.db(), call.cluster())) {
        request.flags |= cluster_flag::registering;
        create_cluster(call, request);
    }
    u16 id = 0;
    const auto store = [&](Change& change) {
        const StoredController stored = storage::stored_controller(change.db, call.cluster()).value();
        if (is_external(request.flags) && !is_external(stored.flags)) {
            throw Error(Code::access_denied, "Can't register to non-external cluster");
        }
        id = stored.cluster_id;
        if (request.cluster_id != id && storage::adopt_cluster_id(change.db, stored, request.cluster_id)) {
            log::info("cluster {} takes the id {} that its controller has, in place of the unused {}", stored.cluster,
                      request.cluster_id, id);
            id = static_cast<u16>(request.cluster_id);
        }
        storage::store_registration(change, {.cluster = stored.cluster,
                                             .host = session.host,
                                             .port = request.port,
                                             .version = session.version,
                                             .dimensions = request.dimensions,
                                             .flags = request.flags});
        announce_federations(change);
    };
    call.commit_now(store, session.cluster);
    return id;
}

void store_absence(Call& call, const StoredController& controller) {
    call.commit_now(
        [&](Change& change) {
            if (!storage::clear_address(change, controller)) return;
            announce_federations(change);
            if (!call.config().track_slurmctld_down || is_external(controller.flags)) return;
            storage::intake::Context context(change, storage::ClusterName(controller.cluster));
            storage::intake::store_controller_absence(context);
        },
        controller.cluster);
}

}  // namespace

ReturnCode register_controller(Call& call, const RegisterController& request) {
    Session& session = call.session;
    session.registration_request = request;
    try {
        const u16 id = store_registration(call, request);
        attach(call, request.port, is_external(request.flags));
        log::info("the controller of {} registered from {}, port {}", session.cluster, session.host, request.port);
        if (request.cluster_id != 0 && request.cluster_id != id) {
            log::error(
                "cluster {} has id {} in the database, but its controller says {} and will stop. If this is the "
                "right database, delete the file clustername in its StateSaveLocation and start it again",
                session.cluster, id, request.cluster_id);
        }
        return {.code = id ? cluster_id_code(id) : Code::success};
    } catch (const std::exception& error) {
        // A controller would take -1 for an id, and exits on any other error. It tries again with its next record.
        log::error("cannot register the controller at {}: {}", session.host, error.what());
        return {.comment = error.what()};
    }
}

void adopt_controller(Call& call) {
    Session& session = call.session;
    if (session.registration && call.services.controllers.session_of(session.cluster) == session.id) return;
    if (const auto request = session.registration_request) {
        store_registration(call, *request);
        return attach(call, request->port, is_external(request->flags));
    }
    auto stored = storage::stored_controller(call.db(), call.cluster());
    if (!stored) {
        log::warning(
            "records have come for cluster {}, which the database lacks. Its controller gets no updates until it "
            "registers: run scontrol reconfigure there",
            session.cluster);
        create_cluster(call, {.flags = cluster_flag::registering});
        stored = storage::stored_controller(call.db(), call.cluster()).value();
    }
    stored->host = session.host;
    stored->port = stored->last_port;
    storage::restore_address(call.db(), *stored);
    attach(call, stored->port, is_external(stored->flags));
}

void unregister_controller(Call& call) {
    const Session& session = call.session;
    if (!call.services.controllers.detach(session.cluster, session.id)) return;
    log::info("the controller of {} has disconnected", session.cluster);
    try {
        store_absence(call, {.cluster = session.cluster,
                             .host = session.host,
                             .port = session.registration->port,
                             .flags = session.registration->external ? cluster_flag::external : 0});
    } catch (const std::exception& error) {
        log::error("cannot note that the controller of {} has left: {}", session.cluster, error.what());
    }
}

ReturnCode report_cluster_tres(Call& call, const ClusterTres& report) {
    adopt_controller(call);
    ReturnCode reply;
    call.commit_now([&](Change& change) {
        storage::intake::Context context(change, call.cluster());
        reply.code = storage::intake::store_cluster_tres(context, report);
    });
    return reply;
}

void add_tres(Call& call, const ListOf<Tres>& request) {
    call.commit_now([&](Change& change) { storage::add_tres(change, items(request.items), call.session.cluster); });
}

ListOf<Tres> get_tres(Call& call, const TresQuery& query) { return {storage::list_tres(call.db(), query)}; }

std::vector<StoredController> expect_controllers(Services& services, storage::Connection& db) {
    std::vector<StoredController> controllers = storage::stored_controllers(db);
    std::erase_if(controllers, [](const StoredController& controller) { return controller.port == 0; });
    for (const StoredController& controller : controllers) {
        if (!is_external(controller.flags)) services.controllers.expect(controller.cluster);
    }
    return controllers;
}

void recall_controllers(Services& services, const std::vector<StoredController>& controllers,
                        const std::stop_token& stop) {
    Session own(0, "localhost");
    own.slurm_user = privileged_caller({::geteuid()});
    for (const StoredController& controller : controllers) {
        if (stop.stop_requested()) return;
        try {
            const Version version = is_known_version(controller.version) ? Version{controller.version} : oldest_version;
            if (!is_external(controller.flags)) {
                request_registration({controller.host, controller.port, version}, *services.loaded.get());
                continue;
            }
        } catch (const std::exception& error) {
            log::info("the controller of {} is away: {}", controller.cluster, error.what());
        }
        try {
            Call call(services, own);
            if (services.controllers.session_of(controller.cluster) == 0) store_absence(call, controller);
        } catch (const std::exception& error) {
            log::error("cannot note that the controller of {} is away: {}", controller.cluster, error.what());
        }
    }
}

}  // namespace tally::daemon
