# The downstream projects use the dependencies that this build found or fetched.
FetchContent_GetProperties(eigen)
FetchContent_GetProperties(lbfgspp)
if(eigen_POPULATED)
  set(eigen_headers "${eigen_SOURCE_DIR}")
else()
  get_target_property(eigen_headers Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
endif()
if(lbfgspp_POPULATED)
  set(lbfgspp_headers "${lbfgspp_SOURCE_DIR}/include")
else()
  set(lbfgspp_headers "${SCA_LBFGSPP_INCLUDE_DIR}")
endif()

foreach(route find_package add_subdirectory FetchContent archive)
  add_test(NAME "downstream: ${route}" COMMAND "${CMAKE_COMMAND}" -Droute=${route}
    "-Dsource=${PROJECT_SOURCE_DIR}" "-Dbinary=${PROJECT_BINARY_DIR}"
    "-Dcompiler=${CMAKE_CXX_COMPILER}" "-Dgenerator=${CMAKE_GENERATOR}"
    "-Deigen_package=${Eigen3_DIR}" "-Deigen_headers=${eigen_headers}"
    "-Dlbfgspp_headers=${lbfgspp_headers}"
    -Dio=$<TARGET_EXISTS:sca::io> -Drdf=$<TARGET_EXISTS:sca::rdf>
    -Dprecompiled=$<TARGET_EXISTS:sca::precompiled>
    -P "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
  set_tests_properties("downstream: ${route}" PROPERTIES LABELS packaging)
endforeach()
if(NOT SCA_INSTALL)
  set_tests_properties("downstream: find_package" "downstream: archive" PROPERTIES DISABLED ON)
endif()
