tally_library(daemon PUBLIC tally_rollup)
