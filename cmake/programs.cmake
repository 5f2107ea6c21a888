# How this project's own programs are compiled. None of it reaches a project that uses sca.

option(SCA_NATIVE "Tune our own programs for this processor, and not for other machines" ON)
option(SCA_WERROR "Treat warnings in our own programs as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 23)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(sca_warnings -Wall -Wextra -Wpedantic -Wshadow)
# Catch2 2 uses __COUNTER__, which clang counts as an extension. GCC's library asks for loops to be
# vectorised, which clang cannot do under the sanitizers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  list(APPEND sca_warnings -Wno-c2y-extensions -Wno-pass-failed)
endif()
if(SCA_WERROR)
  list(APPEND sca_warnings -Werror)
endif()

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native SCA_HAS_MARCH_NATIVE)
check_cxx_compiler_flag(-march=x86-64-v3 SCA_HAS_MARCH_V3)
set(sca_march "")
if(CMAKE_CXX_FLAGS MATCHES "-march=")
  # The user has chosen.
elseif(SCA_NATIVE AND SCA_HAS_MARCH_NATIVE)
  set(sca_march -march=native)
elseif(NOT SCA_NATIVE AND SCA_HAS_MARCH_V3)
  set(sca_march -march=x86-64-v3)
endif()
set(sca_flags ${sca_warnings} ${sca_march} $<$<CONFIG:Release>:-O2>)

target_compile_options(sca_precompiled PRIVATE ${sca_flags})
set_target_properties(sca_precompiled PROPERTIES
  CXX_STANDARD ${CMAKE_CXX_STANDARD} CXX_EXTENSIONS OFF)
set(sca_libraries sca::sca sca::precompiled)
foreach(component hnsw table io rdf)
  list(APPEND sca_libraries $<TARGET_NAME_IF_EXISTS:sca::${component}>)
endforeach()

# Only the example and the test of sca/mpi.hpp use it.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

# The arguments after the name are those of add_executable.
function(sca_add_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE ${sca_flags})
  target_link_libraries(${name} PRIVATE ${sca_libraries})
endfunction()

# Sets `result` to whether this build has what `file` includes.
function(sca_can_compile file result)
  file(STRINGS "${file}" needs_io REGEX "^#include .sca/io")
  file(STRINGS "${file}" needs_rdf REGEX "^#include .sca/io/rdf")
  file(STRINGS "${file}" needs_mpi REGEX "^#include .sca/mpi")
  file(STRINGS "${file}" needs_hnsw REGEX "^#include .sca/hnsw")
  if((needs_io AND NOT TARGET sca::io) OR (needs_rdf AND NOT TARGET sca::rdf)
     OR (needs_mpi AND NOT MPI_FOUND) OR (needs_hnsw AND NOT TARGET sca::hnsw))
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Tests run side by side, where threads that spin while they wait would starve the rest.
set(sca_test_environment OMP_WAIT_POLICY=passive)

# A test that may skip runs under this launcher, with this SKIP_RETURN_CODE.
set(sca_skip_launcher "${PROJECT_SOURCE_DIR}/tests/report_skips")
set(sca_skip_status 4)

# Links `program` to MPI, and adds a test that runs it on two ranks of this machine.
function(sca_test_on_two_ranks name program)
  target_link_libraries(${program} PRIVATE MPI::MPI_CXX)
  add_test(NAME "${name}"
    COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:${program}>)
  # Open MPI must be told that root, a busy machine and shared memory alone are meant.
  set(environment ${sca_test_environment} OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader OMPI_MCA_plm_rsh_agent=false)
  set_tests_properties("${name}" PROPERTIES
    LABELS mpi PROCESSORS 2 TIMEOUT 120 ENVIRONMENT "${environment}")
endfunction()
