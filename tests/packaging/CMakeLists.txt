# The downstream projects use the dependencies that this build found or fetched.
get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(lbfgspp_headers LBFGSpp::LBFGSpp INTERFACE_INCLUDE_DIRECTORIES)

set(scripts add_subdirectory FetchContent old_tools)
if(SCA_INSTALL)
  list(APPEND scripts find_package)
endif()
if(LINUX AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND scripts same_march)
  if(TARGET sca_cli)
    list(APPEND scripts archive)
  endif()
endif()

foreach(script IN LISTS scripts)
  add_test(NAME "packaging: ${script}" COMMAND "${sca_skip_launcher}" "${CMAKE_COMMAND}"
    "-Dsource=${PROJECT_SOURCE_DIR}" "-Dbinary=${PROJECT_BINARY_DIR}" -Dconfig=$<CONFIG>
    "-Dcompiler=${CMAKE_CXX_COMPILER}" "-Dgenerator=${CMAKE_GENERATOR}"
    "-Dprefixes=${CMAKE_PREFIX_PATH}" "-Deigen_package=${Eigen3_DIR}"
    "-Deigen_headers=${eigen_headers}" "-Dlbfgspp_headers=${lbfgspp_headers}"
    -Dio=$<TARGET_EXISTS:sca::io> -Drdf=$<TARGET_EXISTS:sca::rdf>
    -Dprogram=$<TARGET_EXISTS:sca_cli> -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake")
  set_tests_properties("packaging: ${script}" PROPERTIES
    LABELS packaging SKIP_RETURN_CODE ${sca_skip_status})
endforeach()
