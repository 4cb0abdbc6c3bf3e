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
