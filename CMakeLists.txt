cmake_minimum_required(VERSION 3.22)
project(tallydbd VERSION 0.2.0 DESCRIPTION "Drop-in replacement for slurmdbd" LANGUAGES CXX)

option(TALLY_TESTS "Build the tests" ON)

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# Each folder may use only those above it.
add_subdirectory(protocol)
add_subdirectory(storage)
add_subdirectory(rollup)
add_subdirectory(daemon)
add_subdirectory(cli)

include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(TALLY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
