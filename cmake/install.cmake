# The headers, the files that find_package and pkg-config read, and a CPack archive of them.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/conjugate)

# Until 1.0, each minor version may need an upgrade step.
write_basic_package_version_file(conjugate-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

# Its paths are relative to itself, so an installed copy can move.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig"
  OUTPUT_VARIABLE pc_to_prefix)
cmake_path(APPEND pc_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")
configure_file(cmake/conjugate.pc.in conjugate.pc @ONLY)

install(TARGETS conjugate EXPORT conjugate-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT conjugate-targets NAMESPACE conjugate:: DESTINATION ${package_directory})
install(DIRECTORY include/conjugate DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES cmake/conjugate-config.cmake "${PROJECT_BINARY_DIR}/conjugate-config-version.cmake"
  DESTINATION ${package_directory})
install(FILES "${PROJECT_BINARY_DIR}/conjugate.pc" DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/conjugate)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME conjugate-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build/")
  include(CPack)
endif()
