tally_library(rollup PUBLIC tally_storage)
