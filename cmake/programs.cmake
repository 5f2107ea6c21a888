# How this project's own programs are compiled. None of it reaches a project that uses sca.

option(SCA_NATIVE "Tune our own programs for this processor" ON)
option(SCA_WERROR "Treat warnings in our own programs as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Warnings in system headers are hidden, and those in ours must show.
set_target_properties(sca::sca PROPERTIES SYSTEM OFF)

set(sca_flags "")
if(NOT MSVC)
  list(APPEND sca_flags -Wall -Wextra -Wpedantic -Wshadow $<$<CONFIG:Release>:-O2>)
  if(SCA_WERROR)
    list(APPEND sca_flags -Werror)
  endif()
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native SCA_HAS_MARCH_NATIVE)
  if(SCA_NATIVE AND SCA_HAS_MARCH_NATIVE)
    list(APPEND sca_flags -march=native)
  endif()
endif()

set(sca_libraries sca::sca)
if(TARGET sca::precompiled)
  target_compile_options(sca_precompiled PRIVATE ${sca_flags})
  list(APPEND sca_libraries sca::precompiled)
endif()
if(TARGET sca::io)
  list(APPEND sca_libraries sca::io)
endif()

# The arguments after the name are those of add_executable.
function(sca_add_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE ${sca_flags})
  target_link_libraries(${name} PRIVATE ${sca_libraries})
endfunction()

# Sets `result` to whether this build has what `file` includes.
function(sca_can_compile file result)
  file(STRINGS "${file}" needs_io REGEX "^#include .sca/io")
  if(needs_io AND NOT TARGET sca::io)
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Tests run side by side, where threads that spin while they wait would starve the rest.
set(sca_test_environment OMP_WAIT_POLICY=passive)
