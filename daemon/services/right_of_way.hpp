#pragma once

#include <atomic>
#include <thread>

#include "base/calendar.hpp"
#include "base/types.hpp"

namespace tally::daemon {

/// At full speed a large query or a rollup keeps two cores busy. On a small host, records would then wait for one.
class RightOfWay {
public:
    void note_record(Time now) { last_record_ = now; }

    bool must_give_way() const { return few_cores_ && calendar::now() - last_record_ <= 1; }

private:
    const bool few_cores_ = std::thread::hardware_concurrency() < 4;
    std::atomic<Time> last_record_ = 0;
};

}  // namespace tally::daemon
