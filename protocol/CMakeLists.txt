tally_library(protocol PUBLIC tally_base)
