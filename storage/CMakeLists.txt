tally_library(storage PUBLIC tally_protocol Threads::Threads PRIVATE PkgConfig::mariadb spdlog::spdlog)

file(GLOB_RECURSE sql_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sql/*.sql)
tally_embed(tally_storage ${sql_files})
