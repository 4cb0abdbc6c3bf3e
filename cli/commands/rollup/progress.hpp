#pragma once

#include "base/calendar.hpp"
#include "cli/output/output.hpp"
#include "rollup/run.hpp"

namespace tally::cli {

/// An observer that shows a rollup's progress.
inline rollup::Observer showing(Progress& progress) {
    return {.progress = [&progress](Span whole, Time reached) {
        progress.show(static_cast<double>(reached - whole.start) / static_cast<double>(whole.seconds()),
                      calendar::format_time(reached));
    }};
}

}  // namespace tally::cli
