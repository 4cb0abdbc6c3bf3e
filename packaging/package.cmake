# The Debian package, which scripts/package makes. dpkg-shlibdeps ties it to the release that built it.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "tallydbd maintainers")
set(CPACK_PACKAGE_DESCRIPTION "An accounting daemon for Slurm that keeps slurmdbd's configuration and database,
and tallyctl, for GPU-hour reports, health checks and backups. It installs beside
Slurm's packages and starts nothing.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_INSTALL_CMAKE_PROJECTS
    "${PROJECT_BINARY_DIR};tallydbd;ALL;/" "${PROJECT_BINARY_DIR};tallydbd;etc;/")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Recommending munge would install it, and so start it.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "munge, sackd, mariadb-client, logrotate")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
