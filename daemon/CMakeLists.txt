tally_library(daemon PUBLIC tally_rollup PkgConfig::crypto PRIVATE PkgConfig::munge PkgConfig::jwt
    PkgConfig::microhttpd PkgConfig::systemd PkgConfig::prometheus)
target_compile_definitions(tally_daemon PUBLIC TALLY_VERSION="${PROJECT_VERSION}")

add_executable(tallydbd main.cpp)
target_link_libraries(tallydbd tally_daemon)
