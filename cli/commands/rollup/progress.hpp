#pragma once

#include "cli/output/output.hpp"
#include "rollup/run.hpp"

namespace tally::cli {

/// An observer that shows a rollup's progress.
inline rollup::Observer showing(Progress& progress) {
    return {.progress = [&progress](rollup::Span whole, Time reached) {
        progress.show(static_cast<double>(reached - whole.start) / static_cast<double>(whole.seconds()),
                      rollup::format_time(reached));
    }};
}

}  // namespace tally::cli
