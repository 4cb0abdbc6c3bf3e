#include "daemon/services/authentication_monitor.hpp"

#include "base/log.hpp"
#include "base/os/pause.hpp"
#include "daemon/limits.hpp"
#include "daemon/monitoring/health.hpp"

namespace tally::daemon {

void watch_authentication(const CurrentConfig& loaded, const std::stop_token& stop) {
    bool works = true;
    do {
        try {
            protocol::Envelope trial;
            loaded.get()->authenticator.sign(trial);
            if (!std::exchange(works, true)) log::info("authentication works again");
        } catch (const std::exception& error) {
            if (std::exchange(works, false)) log::error("nobody can be authenticated: {}", error.what());
        }
        health::note_authentication(works);
    } while (os::pause(stop, limits::heartbeat_interval));
}

}  // namespace tally::daemon
