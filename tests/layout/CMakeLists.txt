include(extract_code.cmake)
if(SCA_JOIN_FOR_LINT)
  include(join_for_lint.cmake)
endif()

# The target all_verify_interface_header_sets compiles alone the main headers that users
# include. One that is the first of ours in another is compiled alone there, and the example of MPI
# does that for mpi.hpp.
set(include_dir "${PROJECT_SOURCE_DIR}/include")
set(proven sca/mpi.hpp)
file(GLOB_RECURSE headers "${include_dir}/*.hpp")
foreach(header IN LISTS headers)
  file(STRINGS "${header}" first REGEX "^#include \"sca/" LIMIT_COUNT 1)
  string(REGEX MATCH "sca/[^\"]+" first "${first}")
  list(APPEND proven ${first})
  file(RELATIVE_PATH name "${include_dir}" "${header}")
  if(NOT name MATCHES "^sca/([^/]+|io/(io|rdf|report)[.]hpp)$|^sca/similarity/(noisy_or|.*_metric)")
    list(APPEND proven ${name})
  endif()
endforeach()
list(TRANSFORM proven PREPEND "${include_dir}/")
set_source_files_properties(${proven} TARGET_DIRECTORY sca_core PROPERTIES SKIP_LINTING ON)
foreach(alias sca::sca sca::io sca::rdf)
  if(TARGET ${alias})
    get_target_property(target ${alias} ALIASED_TARGET)
    set_target_properties(${target} PROPERTIES VERIFY_INTERFACE_HEADER_SETS ON)
  endif()
endforeach()

# A missing include shows as a header is parsed. When clang takes it for a precompiled header, it
# instantiates no template, which halves the work.
set(verifying "$<BOOL:$<FILTER:$<TARGET_PROPERTY:NAME>,INCLUDE,_verify_interface_>>")
target_compile_options(sca_core INTERFACE
  "$<BUILD_LOCAL_INTERFACE:$<$<AND:$<CXX_COMPILER_ID:Clang>,${verifying}>:-xc++-header>>")

# The docs' code is outside the default build, so that a change to a page costs nothing there.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
sca_extract_code("${pages}" sources)
add_library(check_docs OBJECT EXCLUDE_FROM_ALL ${sources})
# A snippet often names a result only to show it.
target_compile_options(check_docs PRIVATE ${sca_warnings} -Wno-unused -Wno-unused-result -O0)
target_link_libraries(check_docs PRIVATE ${sca_libraries} $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
set_target_properties(check_docs PROPERTIES EXPORT_COMPILE_COMMANDS OFF OPTIMIZE_DEPENDENCIES ON)
add_test(NAME "compiles: docs" COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}"
  --config $<CONFIG> --target check_docs)
set_tests_properties("compiles: docs" PROPERTIES LABELS layout RESOURCE_LOCK build_folder)

add_test(NAME "includes run one way" COMMAND "${CMAKE_COMMAND}" "-Droot=${include_dir}/sca"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/include_order.cmake")
set_tests_properties("includes run one way" PROPERTIES LABELS layout)
