file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT sources OR NOT SCA_IO)
  return()
endif()

find_package(CLI11 QUIET)
if(NOT TARGET sca::io OR NOT CLI11_FOUND)
  message(NOTICE "The program sca needs sca::io and CLI11 (libcli11-dev). Building without it.")
  return()
endif()

sca_add_program(sca_cli ${sources})
target_link_libraries(sca_cli PRIVATE CLI11::CLI11)
target_include_directories(sca_cli PRIVATE .)
target_compile_definitions(sca_cli PRIVATE SCA_VERSION="${PROJECT_VERSION}"
  $<$<TARGET_EXISTS:sca::rdf>:SCA_WITH_RDF> $<$<TARGET_EXISTS:sca::hnsw>:SCA_WITH_HNSW>)
set_target_properties(sca_cli PROPERTIES
  OUTPUT_NAME sca RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
