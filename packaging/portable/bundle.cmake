# What the portable packages hold beyond the native one. scripts/lib/portable.sh has gathered it.
set(conda ${PROJECT_BINARY_DIR}/conda)
install(DIRECTORY ${conda}/bundle/ DESTINATION lib/tallydbd USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${conda}/licences TYPE DOC)

# conda's compiler puts its own folder into every program's search path, where CMake cannot replace it. An RPATH,
# unlike a RUNPATH, comes before the $LD_LIBRARY_PATH that a user's environment modules set.
install(CODE "set(patchelf \"${conda}/tools/bin/patchelf\")")
install(CODE [[
    foreach(program sbin/tallydbd bin/tallyctl)
        execute_process(
            COMMAND ${patchelf} --force-rpath
                --set-rpath "$ORIGIN/../lib/tallydbd/lib:$ORIGIN/../lib/tallydbd/lib/mariadb"
                "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${program}"
            COMMAND_ERROR_IS_FATAL ANY)
    endforeach()]])
