tally_library(protocol PUBLIC fmt::fmt)
