#pragma once

namespace tally::cli {

/// Parses tallyctl's command line and runs the command. Returns the exit status.
int run(int count, const char* const* words);

}  // namespace tally::cli
