tally_library(daemon PUBLIC tally_common PRIVATE PkgConfig::prometheus)

add_executable(tallydbd main.cpp)
target_link_libraries(tallydbd tally_daemon)
