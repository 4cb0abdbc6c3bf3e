tally_library(common PUBLIC tally_reports PkgConfig::crypto PRIVATE PkgConfig::munge PkgConfig::jwt)
