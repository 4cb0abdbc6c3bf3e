find_package(Catch2 REQUIRED)

# One program for each library, from the sources in the folder of the same name.
foreach(name IN LISTS code_folders)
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

# Always compiled, so that it cannot rot; linked only by scripts/fuzz, which has libFuzzer.
add_library(fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(fuzz_targets tally_daemon tally_cli)
if(TALLY_SANITIZE MATCHES fuzzer)
    add_executable(fuzz)
    target_link_libraries(fuzz fuzz_targets tally_daemon tally_cli)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
