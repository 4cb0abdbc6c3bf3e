#include "common/client/orphan_search.hpp"

#include <algorithm>
#include <set>

#include "base/calendar.hpp"
#include "common/auth/authenticator.hpp"
#include "common/client/peer_connection.hpp"
#include "protocol/known_jobs.hpp"

namespace tally::common {
namespace {

using namespace protocol;
using storage::OpenRun;
using storage::OrphanSign;

std::set<u32> jobs_known_to(const storage::StoredController& controller, const Config& config) {
    if (controller.host.empty() || controller.port == 0) throw std::runtime_error("it is not registered");
    require_known_version(controller.version);
    const Version version{controller.version};
    Envelope request{
        .version = version, .type = MessageType::get_job_states, .body = encoded(JobStatesQuery{}, version)};
    Authenticator(config).sign(request);
    PeerConnection peer(controller.host, controller.port, std::chrono::seconds(config.tcp_timeout_seconds),
                        TlsContext::for_client(tls_settings(config)));
    peer.send(frame(request));
    if (!peer.readable(std::chrono::seconds(config.message_timeout_seconds)))
        throw std::runtime_error("it does not answer");
    const std::string reply = peer.receive(protocol::batch_bytes_max);
    const auto [type, body] = decode_answer(reply);
    if (type != MessageType::got_job_states) throw Error(decode<ControllerReply>(body, version).code);
    std::set<u32> ids;
    for (const KnownJob& job : decode<std::vector<KnownJob>>(body, version)) ids.insert(job.job_id);
    return ids;
}

}  // namespace

Orphans find_orphans(storage::Connection& db, const storage::StoredController& controller, const Config& config) {
    // The database comes first, or a job submitted in between would seem forgotten.
    Orphans orphans{storage::open_runs(db, storage::ClusterName(controller.cluster), calendar::now())};
    try {
        const std::set<u32> known = jobs_known_to(controller, config);
        for (OpenRun& run : orphans.runs) {
            if (run.sign != OrphanSign::superseded)
                run.sign = known.contains(run.job_id) ? OrphanSign::none : OrphanSign::forgotten;
        }
    } catch (const std::runtime_error& error) {
        orphans.controller_trouble = error.what();
    }
    std::erase_if(orphans.runs, [](const OpenRun& run) { return run.sign == OrphanSign::none; });
    return orphans;
}

}  // namespace tally::common
