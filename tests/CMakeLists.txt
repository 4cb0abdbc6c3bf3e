find_package(Catch2 REQUIRED)

# One program for each library, from the sources in the folder of the same name.
foreach(name protocol storage rollup daemon cli)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    if(sources)
        add_executable(${name}_tests ${sources})
        tally_unite(${name}_tests ${sources})
        target_link_libraries(${name}_tests tally_${name} Catch2::Catch2WithMain)
        target_compile_options(${name}_tests PRIVATE -O0)
        target_compile_definitions(${name}_tests PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
        add_test(NAME ${name} COMMAND ${name}_tests)
    endif()
endforeach()
