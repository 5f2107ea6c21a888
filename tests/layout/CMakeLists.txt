include(extract_code.cmake)
if(SCA_JOIN_FOR_LINT)
  include(join_for_lint.cmake)
endif()

# A test that the sources after `name` compile. They are outside the default build, for its speed.
function(sca_add_compile_test name)
  add_library(check_${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_compile_options(check_${name} PRIVATE ${sca_warnings} -O0)
  target_compile_definitions(check_${name} PRIVATE SCA_PRECOMPILED)
  target_precompile_headers(check_${name} PRIVATE <Eigen/Core> <Eigen/SparseCore>)
  target_link_libraries(check_${name} PRIVATE sca::sca $<TARGET_NAME_IF_EXISTS:sca::io>
    $<TARGET_NAME_IF_EXISTS:sca::rdf> $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
  set_target_properties(check_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME "compiles: ${name}" COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}"
    --config $<CONFIG> --target check_${name})
  # Two builds must not share a folder at once.
  set_tests_properties("compiles: ${name}" PROPERTIES LABELS layout RUN_SERIAL ON)
endfunction()

set(include_dir "${PROJECT_SOURCE_DIR}/include")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${include_dir}" "${include_dir}/*.hpp")
if(NOT TARGET sca::io)
  list(FILTER headers EXCLUDE REGEX "^sca/io")
endif()
if(NOT TARGET sca::rdf)
  list(FILTER headers EXCLUDE REGEX "^sca/io/rdf")
endif()
if(NOT MPI_FOUND)
  list(REMOVE_ITEM headers sca/mpi.hpp)
endif()
# A header that is the first of ours in another is compiled alone there.
set(unproven ${headers})
foreach(header IN LISTS headers)
  file(STRINGS "${include_dir}/${header}" first REGEX "^#include \"sca/" LIMIT_COUNT 1)
  string(REGEX MATCH "sca/[^\"]+" first "${first}")
  list(REMOVE_ITEM unproven "${first}")
endforeach()
set(sources "")
foreach(header IN LISTS unproven)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()
sca_add_compile_test(headers ${sources})

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
sca_extract_code("${pages}" sources)
sca_add_compile_test(docs ${sources})
# A snippet often names a result only to show it.
target_compile_options(check_docs PRIVATE -Wno-unused -Wno-unused-result)

add_test(NAME "includes run one way" COMMAND "${CMAKE_COMMAND}" "-Droot=${include_dir}/sca"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/include_order.cmake")
set_tests_properties("includes run one way" PROPERTIES LABELS layout)
