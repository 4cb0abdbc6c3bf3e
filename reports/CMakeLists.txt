tally_library(reports PUBLIC tally_rollup)
