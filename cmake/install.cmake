# The headers, the files that find_package(conjugate) reads, and a CPack archive of both.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/conjugate)

write_basic_package_version_file(conjugate-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(TARGETS conjugate EXPORT conjugate-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT conjugate-targets NAMESPACE conjugate:: DESTINATION ${package_directory})
install(DIRECTORY include/conjugate DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES cmake/conjugate-config.cmake "${PROJECT_BINARY_DIR}/conjugate-config-version.cmake"
  DESTINATION ${package_directory})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/conjugate)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME conjugate-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build/")
  include(CPack)
endif()
