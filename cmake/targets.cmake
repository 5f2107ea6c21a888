# Defines the public targets in the source tree.

include(FetchContent)
include(cmake/package/requirements.cmake)
list(PREPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake/package")

sca_check_compiler(problem)
if(problem)
  message(FATAL_ERROR "${problem}. Name another in CXX, and use a new build folder.")
endif()

# Finds `target` in `package`, or else fetches it as `name` and takes the headers in `folder`. The
# further arguments are those of FetchContent_Declare.
function(sca_find_or_fetch package target name folder)
  string(TOUPPER FETCHCONTENT_SOURCE_DIR_${name} local_copy)
  if(NOT ${local_copy})
    find_package(${package} QUIET)
  endif()
  if(NOT TARGET ${target})
    message(STATUS "sca: fetching ${package}")
    FetchContent_Declare(${name} ${ARGN} SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE "${${name}_SOURCE_DIR}/${folder}")
    set(sca_fetched_${name} "${${name}_SOURCE_DIR}" PARENT_SCOPE)
  endif()
endfunction()

# By tag, as the checksums of Eigen's archives have changed over time.
sca_find_or_fetch(Eigen3 Eigen3::Eigen eigen .
  GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git GIT_TAG 5.0.1 GIT_SHALLOW ON)
sca_find_or_fetch(LBFGSpp LBFGSpp::LBFGSpp lbfgspp include
  URL https://github.com/yixuan/LBFGSpp/archive/refs/tags/v0.4.0.tar.gz
  URL_HASH SHA256=39c4aaebd8b94ccdc98191d51913a31cddd618cc0869d99f07a4b6da83ca6254)
sca_find_openmp(openmp)

# Defines sca_`component` with the headers under include/sca that match `pattern` and no earlier
# component has. It is exported as sca::`name`.
file(GLOB_RECURSE unclaimed_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  include/sca/*.hpp)
function(sca_add_headers component name pattern)
  set(headers ${unclaimed_headers})
  list(FILTER headers INCLUDE REGEX "^include/sca/${pattern}")
  list(REMOVE_ITEM unclaimed_headers ${headers})
  add_library(sca_${component} INTERFACE)
  target_sources(sca_${component} INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${headers})
  set_target_properties(sca_${component} PROPERTIES EXPORT_NAME ${name})
  if(NOT PROJECT_IS_TOP_LEVEL)
    # Another project's warnings stay out of our headers.
    set_target_properties(sca_${component} PROPERTIES SYSTEM ON)
  endif()
  return(PROPAGATE unclaimed_headers)
endfunction()

sca_add_headers(rdf rdf io/rdf)
sca_add_headers(io io io/)
sca_add_headers(table table table/)
sca_add_headers(hnsw hnsw hnsw)
sca_add_headers(core sca "")

add_library(sca::sca ALIAS sca_core)
target_compile_features(sca_core INTERFACE cxx_std_23)
target_link_libraries(sca_core INTERFACE
  Eigen3::Eigen LBFGSpp::LBFGSpp $<BUILD_LOCAL_INTERFACE:${openmp}>)
target_link_libraries(sca_table INTERFACE sca_core)
target_link_libraries(sca_hnsw INTERFACE sca_core)
target_link_libraries(sca_io INTERFACE sca_table)
target_link_libraries(sca_rdf INTERFACE sca_io)
sca_add_precompiled("${PROJECT_SOURCE_DIR}/cmake")

# These components are always installed, but here each has its public name only if it can be used.
# Each of the arguments needs the one before it.
function(sca_offer)
  foreach(component IN LISTS ARGN)
    string(TOUPPER SCA_${component} wanted)
    if(NOT ${wanted})
      break()
    endif()
    sca_find_libraries(${component} libraries problem)
    if(problem AND PROJECT_IS_TOP_LEVEL)
      message(NOTICE "${problem}. Building without it.")
      break()
    elseif(problem)
      message(FATAL_ERROR "${problem}.")
    endif()
    target_link_libraries(sca_${component} INTERFACE "$<BUILD_LOCAL_INTERFACE:${libraries}>")
    add_library(sca::${component} ALIAS sca_${component})
  endforeach()
endfunction()
sca_offer(table io rdf)
sca_offer(hnsw)
