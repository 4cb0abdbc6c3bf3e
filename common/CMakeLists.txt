tally_library(common PUBLIC tally_reports PkgConfig::crypto PRIVATE PkgConfig::ssl PkgConfig::munge)
