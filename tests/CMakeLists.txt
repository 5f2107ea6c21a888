option(SCA_BUILD_CHECKS "Also test the headers, the docs' code and the packaging" ON)

if(NOT FETCHCONTENT_SOURCE_DIR_CATCH2)
  find_package(Catch2 QUIET)
endif()
if(NOT TARGET Catch2::Catch2WithMain)
  message(STATUS "sca: fetching Catch2")
  FetchContent_Declare(catch2 EXCLUDE_FROM_ALL SYSTEM
    GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.16.0 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(catch2)
  list(APPEND CMAKE_MODULE_PATH "${catch2_SOURCE_DIR}/extras")
endif()
include(Catch)

# Every source in a folder here is a test, unless this build lacks a library that it needs.
file(GLOB_RECURSE unclaimed CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER unclaimed EXCLUDE REGEX "^(layout|mpi|packaging)/|/fuzz/")
if(NOT TARGET sca::io)
  list(FILTER unclaimed EXCLUDE REGEX "^io/|/files/")
endif()
if(NOT TARGET sca::rdf)
  list(FILTER unclaimed EXCLUDE REGEX "/rdf/")
endif()
if(NOT TARGET sca_cli)
  list(FILTER unclaimed EXCLUDE REGEX "^cli/")
endif()

# One program from the sources whose paths match `pattern` and that no earlier program has. They
# form one translation unit, so that they share the cost of Eigen's templates.
function(sca_add_tests name pattern)
  set(sources ${unclaimed})
  list(FILTER sources INCLUDE REGEX "${pattern}")
  if(NOT sources)
    return()
  endif()
  list(REMOVE_ITEM unclaimed ${sources})
  set(target test_${name})
  sca_add_program(${target} ${sources})
  target_link_libraries(${target} PRIVATE Catch2::Catch2WithMain)
  target_include_directories(${target} PRIVATE .)
  # Tests spend their time compiling. Their fits run in sca::precompiled, which is fully optimised.
  # Those of the program compare bits with it, so both must fuse the same multiplications.
  if(NOT name STREQUAL "cli")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  target_compile_definitions(${target} PRIVATE SCA_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  # Catch2 2 knows no TEST_LAUNCHER.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    CROSSCOMPILING_EMULATOR "${sca_skip_launcher}")
  catch_discover_tests(${target} PROPERTIES
    LABELS ${name} ENVIRONMENT ${sca_test_environment} SKIP_RETURN_CODE ${sca_skip_status})
  return(PROPAGATE unclaimed)
endfunction()

sca_add_tests(scoring "^(support|data|evaluation|similarity)/")
sca_add_tests(training "^training/")
sca_add_tests(io "^io/")
sca_add_tests(relational "^relational/")
sca_add_tests(cli "^cli/")
sca_add_tests(model ".")
if(TARGET test_cli)
  target_compile_definitions(test_cli PRIVATE SCA_PROGRAM="$<TARGET_FILE:sca_cli>")
  add_dependencies(test_cli sca_cli)
endif()

add_test(NAME "a skip hides no failure"
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/report_skips_test" "${sca_skip_launcher}")

if(MPI_FOUND)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS mpi/*.cpp)
  sca_add_program(test_mpi ${sources})
  target_compile_options(test_mpi PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(test_mpi PRIVATE Catch2::Catch2WithMain)
  target_include_directories(test_mpi PRIVATE .)
  sca_test_on_two_ranks("training on two ranks" test_mpi)
endif()

if(TARGET sca::rdf AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  file(GLOB fuzzers CONFIGURE_DEPENDS io/fuzz/*.cpp)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL "${source}")
    target_link_libraries(fuzz_${name} PRIVATE sca::rdf)
    target_compile_options(fuzz_${name} PRIVATE ${sca_flags} -g -fsanitize=fuzzer,address,undefined)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  endforeach()
endif()

if(SCA_BUILD_CHECKS)
  add_subdirectory(layout)
  add_subdirectory(packaging)
endif()
