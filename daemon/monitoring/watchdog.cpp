#include "daemon/monitoring/watchdog.hpp"

#include "base/log.hpp"
#include "base/os/pause.hpp"
#include "daemon/monitoring/health.hpp"
#include "daemon/monitoring/systemd.hpp"

namespace tally::daemon {

void feed_watchdog(const std::stop_token& stop) {
    const auto patience = systemd::watchdog_patience();
    if (!patience) return;
    do {
        if (const health::Verdict verdict = health::liveness(); verdict.good) {
            systemd::notify("WATCHDOG=1");
        } else {
            log::error("not answering the watchdog: {}", verdict.reason);
        }
    } while (os::pause(stop, *patience / 3));
}

}  // namespace tally::daemon
