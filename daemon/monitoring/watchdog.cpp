#include "daemon/monitoring/watchdog.hpp"

#include <systemd/sd-daemon.h>

#include "base/log.hpp"
#include "base/os/pause.hpp"
#include "daemon/monitoring/health.hpp"

namespace tally::daemon {

void feed_watchdog(const std::stop_token& stop) {
    std::uint64_t patience_usec = 0;
    if (sd_watchdog_enabled(0, &patience_usec) <= 0) return;
    do {
        if (const health::Verdict verdict = health::liveness(); verdict.good) {
            sd_notify(0, "WATCHDOG=1");
        } else {
            log::error("not answering the watchdog: {}", verdict.reason);
        }
    } while (os::pause(stop, std::chrono::microseconds(patience_usec / 3)));
}

}  // namespace tally::daemon
