# What is installed beside the program and its agent, and the Debian package of it all.
include(CMakePackageConfigHelpers)

add_library(wick_header INTERFACE)
set_target_properties(wick_header PROPERTIES EXPORT_NAME wick)
install(FILES ${PROJECT_SOURCE_DIR}/include/wick.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS wick_header EXPORT wick INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(cmake_folder ${CMAKE_INSTALL_DATADIR}/cmake/wick)
install(EXPORT wick NAMESPACE wick:: FILE wick-config.cmake DESTINATION ${cmake_folder})
# wick.h only ever gains calls, so any later version will do.
write_basic_package_version_file(wick-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wick-config-version.cmake DESTINATION ${cmake_folder})

# Relative, so that an installed tree can be moved.
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(wick.pc.in wick.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wick.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

add_custom_command(OUTPUT wick.1.gz
  COMMAND wick help --man > wick.1
  COMMAND gzip --best --no-name --force wick.1
  DEPENDS wick
  VERBATIM)
add_custom_target(manual ALL DEPENDS wick.1.gz)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/wick.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Debian's zsh keeps /usr/share/zsh/site-functions out of its path, and others have only that.
set(zsh_folder site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
  set(zsh_folder vendor-completions)
endif()
install(FILES wick.zsh RENAME _wick DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_folder})
install(FILES wick.bash RENAME wick DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wick maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for compilers, JITs and the programs that run on them")
set(CPACK_PACKAGE_DESCRIPTION "One recording of an unmodified program ties CPU time, waiting, memory at its
peak, compilation and garbage collection to the source lines that caused them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# One is loaded only for --debuginfod, and the other opens the browser.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdebuginfod1 | libdebuginfod1t64, xdg-utils")
include(CPack)
