tally_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog)
target_compile_definitions(tally_base PUBLIC TALLY_VERSION="${PROJECT_VERSION}")
