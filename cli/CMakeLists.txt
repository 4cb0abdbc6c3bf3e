tally_library(cli PUBLIC tally_common nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11 PkgConfig::zlib)
# CLI11 and the JSON library are slow to optimise, and only the printing of an export is hot.
target_compile_options(tally_cli PRIVATE -O0)
if(TALLY_PORTABLE)
    target_compile_options(tally_cli PRIVATE -Wno-cpp) # glibc 2.28 warns that it cannot fortify at -O0.
endif()
set_source_files_properties(commands/reports/job_fields.cpp output/rows.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

add_executable(tallyctl main.cpp)
target_link_libraries(tallyctl tally_cli)
