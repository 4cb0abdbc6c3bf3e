tally_library(cli PUBLIC tally_daemon nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
# Nothing here is hot, and these two libraries are slow to optimise.
target_compile_options(tally_cli PRIVATE -O0)

add_executable(tallyctl main.cpp)
target_link_libraries(tallyctl tally_cli)
