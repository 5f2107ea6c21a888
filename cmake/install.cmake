include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/sca")
configure_package_config_file(cmake/sca-config.cmake.in package/sca-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/sca-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/sca TYPE INCLUDE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
install(DIRECTORY cmake/ DESTINATION "${package_dir}"
  FILES_MATCHING PATTERN targets.cmake PATTERN *.cpp)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/sca")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/build/" "_cache/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
