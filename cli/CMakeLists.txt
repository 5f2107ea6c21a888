file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT sources OR NOT SCA_IO)
  return()
endif()

find_package(CLI11 QUIET)
find_package(fmt QUIET)
if(NOT TARGET sca::rdf OR NOT CLI11_FOUND OR NOT fmt_FOUND)
  message(NOTICE "The program sca needs sca::rdf, CLI11 (libcli11-dev) and fmt (libfmt-dev). "
                 "Building without it.")
  return()
endif()

sca_add_program(sca_cli ${sources})
target_link_libraries(sca_cli PRIVATE CLI11::CLI11 fmt::fmt)
target_compile_definitions(sca_cli PRIVATE SCA_VERSION="${PROJECT_VERSION}")
set_target_properties(sca_cli PROPERTIES
  OUTPUT_NAME sca RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(SCA_INSTALL)
  install(TARGETS sca_cli)
endif()
