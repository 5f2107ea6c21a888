# What sca needs from the project that uses it. The source tree and the installed package share
# this file, so the compiler, OpenMP and the libraries are never fixed at install time.

# Sets `problem` to the reason why this compiler will not do, if there is one.
function(sca_check_compiler problem)
  set(${problem} "" PARENT_SCOPE)
  set(version ${CMAKE_CXX_COMPILER_VERSION})
  if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND version VERSION_LESS 16)
     OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND version VERSION_LESS 22))
    set(${problem} "sca needs GCC 16 or clang 22, but ${CMAKE_CXX_COMPILER} is ${version}"
      PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to OpenMP's target, unless that is unwanted or missing.
function(sca_find_openmp result)
  set(${result} "" PARENT_SCOPE)
  if(DEFINED SCA_OPENMP AND NOT SCA_OPENMP)
    return()
  endif()
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    set(${result} OpenMP::OpenMP_CXX PARENT_SCOPE)
  else()
    message(STATUS "sca: OpenMP was not found, so everything runs on one thread")
  endif()
endfunction()

# Defines sca::`name` for a C library that has no dependable CMake package.
function(sca_find_c_library name header library)
  string(TOUPPER SCA_${name} prefix)
  find_path(${prefix}_INCLUDE_DIR ${header})
  find_library(${prefix}_LIBRARY ${library})
  if(${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY AND NOT TARGET sca::${name})
    add_library(sca::${name} INTERFACE IMPORTED)
    target_include_directories(sca::${name} INTERFACE "${${prefix}_INCLUDE_DIR}")
    target_link_libraries(sca::${name} INTERFACE "${${prefix}_LIBRARY}")
  endif()
endfunction()

# Looks for the libraries of `component`, which is table, io or rdf. Sets `libraries` to their
# targets, and `problem` to a list of those that are missing, if any is.
function(sca_find_libraries component libraries problem)
  if(component STREQUAL "table")
    sca_find_c_library(utf8proc utf8proc.h utf8proc)
    set(targets sca::utf8proc)
    set(names "utf8proc (libutf8proc-dev)")
  elseif(component STREQUAL "io")
    find_package(ZLIB QUIET)
    find_package(nlohmann_json QUIET)
    sca_find_c_library(zip zip.h zip)
    set(targets ZLIB::ZLIB nlohmann_json::nlohmann_json sca::zip)
    set(names "zlib (zlib1g-dev)" "nlohmann-json (nlohmann-json3-dev)" "libzip (libzip-dev)")
  else()
    sca_find_c_library(serd serd-0/serd/serd.h serd-0)
    find_package(pegtl 3...<4 QUIET)
    set(targets sca::serd taocpp::pegtl)
    set(names "serd 0 (libserd-dev)" "PEGTL 3 (tao-pegtl-dev)")
  endif()

  set(missing "")
  foreach(target name IN ZIP_LISTS targets names)
    if(NOT TARGET ${target})
      list(APPEND missing "${name}")
    endif()
  endforeach()
  list(JOIN missing ", " missing)
  if(missing)
    string(PREPEND missing "sca::${component} needs ")
  endif()
  set(${libraries} ${targets} PARENT_SCOPE)
  set(${problem} "${missing}" PARENT_SCOPE)
endfunction()

# Defines sca::precompiled from the sources in `folder`. The project that links it also builds it,
# because Eigen's alignment follows -march.
function(sca_add_precompiled folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/precompiled*.cpp")
  list(TRANSFORM sources REPLACE ".*_io\\.cpp$" "$<$<TARGET_EXISTS:sca::io>:\\0>")
  add_library(sca_precompiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(sca::precompiled ALIAS sca_precompiled)
  target_compile_definitions(sca_precompiled PUBLIC SCA_PRECOMPILED)
  target_link_libraries(sca_precompiled PUBLIC sca::sca PRIVATE $<TARGET_NAME_IF_EXISTS:sca::io>)
  set_target_properties(sca_precompiled PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
endfunction()
