tally_library(daemon PUBLIC tally_common PRIVATE PkgConfig::microhttpd PkgConfig::systemd PkgConfig::prometheus)

add_executable(tallydbd main.cpp)
target_link_libraries(tallydbd tally_daemon)
