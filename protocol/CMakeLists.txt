tally_library(protocol PUBLIC fmt::fmt PRIVATE PkgConfig::munge)
