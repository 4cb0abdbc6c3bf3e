cmake_minimum_required(VERSION 3.22)
project(tallydbd VERSION 0.1.0 LANGUAGES CXX)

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

if(TALLY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
