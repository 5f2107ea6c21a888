# Installs the headers and the CMake package.

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/sca")

foreach(component core hnsw table io rdf)
  install(TARGETS sca_${component} EXPORT sca-${component}-targets FILE_SET HEADERS)
  install(EXPORT sca-${component}-targets NAMESPACE sca:: DESTINATION "${package_dir}")
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(sca-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
file(GLOB precompiled_sources "${PROJECT_SOURCE_DIR}/cmake/precompiled*.cpp")
install(FILES "${PROJECT_BINARY_DIR}/sca-config-version.cmake" ${precompiled_sources}
  DESTINATION "${package_dir}")
install(DIRECTORY cmake/package/ DESTINATION "${package_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/sca")

# The package never downloads, so what this build had to fetch goes with it, licences included.
if(sca_fetched_eigen)
  file(GLOB licences "${sca_fetched_eigen}/COPYING*")
  install(DIRECTORY "${sca_fetched_eigen}/Eigen" DESTINATION "${package_dir}/fetched/eigen")
  install(FILES ${licences} DESTINATION "${package_dir}/fetched/eigen")
endif()
if(sca_fetched_lbfgspp)
  file(GLOB licences "${sca_fetched_lbfgspp}/LICENSE*")
  install(DIRECTORY "${sca_fetched_lbfgspp}/include/" DESTINATION "${package_dir}/fetched/lbfgspp")
  install(FILES ${licences} DESTINATION "${package_dir}/fetched/lbfgspp")
endif()
