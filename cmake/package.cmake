# What is installed beside the two binaries, and the packages that `make package` builds.

set(MANUAL_PAGE ${PROJECT_BINARY_DIR}/tenure.1.gz)
add_custom_command(OUTPUT ${MANUAL_PAGE}
    COMMAND gzip -9n < ${PROJECT_SOURCE_DIR}/packaging/tenure.1 > ${MANUAL_PAGE}
    DEPENDS packaging/tenure.1)
add_custom_target(manual_page ALL DEPENDS ${MANUAL_PAGE})

install(FILES ${MANUAL_PAGE} DESTINATION share/man/man1)
install(FILES packaging/tenure.bash DESTINATION share/bash-completion/completions RENAME tenure)
install(FILES LICENSE DESTINATION share/doc/tenure RENAME copyright)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/tenure)
install(DIRECTORY docs DESTINATION share/doc/tenure)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME tenure)
set(CPACK_PACKAGE_FILE_NAME tenure-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Tenure authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Java virtual machine for OpenJDK 17, 21 and 25")
set(CPACK_PACKAGE_DESCRIPTION "Tenure takes the place of HotSpot under the installed JDK,\nand runs its programs unchanged.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The VM loads these libraries only when it needs them, so dpkg cannot see that.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libssl3 | libssl3t64, libgmp10, libdeflate0")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openjdk-17-jdk-headless | openjdk-21-jdk-headless | openjdk-25-jdk-headless, zlib1g")
if(CMAKE_CROSSCOMPILING) # This machine's dpkg knows nothing of the other processor.
    set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS OFF)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libc6 (>= 2.36)")
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/postinst ${PROJECT_SOURCE_DIR}/packaging/prerm
    ${PROJECT_SOURCE_DIR}/packaging/triggers)
include(CPack)
