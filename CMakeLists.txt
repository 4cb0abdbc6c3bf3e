cmake_minimum_required(VERSION 3.22)
project(tallydbd VERSION 0.4.1 DESCRIPTION "Drop-in replacement for slurmdbd" LANGUAGES CXX)

option(TALLY_TESTS "Build the tests" ON)
option(TALLY_PORTABLE "Package the libraries too; scripts/package --portable sets this" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")
if(CMAKE_BUILD_TYPE STREQUAL Release)
    # Some compilers set a level of fortification themselves, and warn if it is set again.
    add_compile_options(-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-clash-protection -fPIE)
    add_link_options(-pie LINKER:-z,relro,-z,now)
endif()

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

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/asio.hpp REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)
pkg_check_modules(munge REQUIRED IMPORTED_TARGET munge)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.24)
pkg_check_modules(ssl REQUIRED IMPORTED_TARGET libssl)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

# tally_unite(TARGET SOURCE...): with CMAKE_UNITY_BUILD, compiles the sources of each folder as one. Most of a file's
# time goes to the headers, so this builds and lints several times faster. Private names must differ within a folder.
function(tally_unite target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS ARGN)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# tally_library(NAME [LINK...]): the static library tally_NAME, from every source below this folder but main.cpp.
function(tally_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(tally_${name} STATIC ${sources})
    tally_unite(tally_${name} ${sources})
    target_include_directories(tally_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(tally_${name} ${ARGN})
endfunction()

# tally_embed(TARGET FILE...): lets TARGET say `#include "sql/NAME.sql.inc"` for the text of sql/NAME.sql as a literal.
function(tally_embed target)
    foreach(path IN LISTS ARGN)
        file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
        file(READ ${path} text)
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.inc CONTENT "R\"sql(@text@)sql\"\n" @ONLY)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    endforeach()
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()

# layers.txt lists the folders of code, and says which may use which.
file(STRINGS layers.txt code_folders REGEX "^[a-z]+:")
list(TRANSFORM code_folders REPLACE ":.*" "")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS layers.txt)
foreach(folder IN LISTS code_folders)
    add_subdirectory(${folder})
endforeach()

include(packaging/install.cmake)
include(packaging/package.cmake)

if(TALLY_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
