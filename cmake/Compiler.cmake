set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")

set(TALLY_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined")
if(TALLY_SANITIZE)
    add_compile_options(-fsanitize=${TALLY_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${TALLY_SANITIZE})
endif()

option(TALLY_WERROR "Treat warnings as errors" ON)
# Records are built with designated initialisers, and the fields left out keep their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fstack-protector-strong)
if(TALLY_WERROR)
    add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC 12 reports these falsely inside std::string and std::optional when it optimises.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
    if(TALLY_SANITIZE MATCHES thread)
        add_compile_options(-Wno-tsan) # Asio has fences, which TSan does not model.
    endif()
endif()
