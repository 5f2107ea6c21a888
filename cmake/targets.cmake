# Defines the public targets, for the source tree and for an installed package alike. Nothing is
# fixed at install time: dependencies and OpenMP are those of the project that uses sca.

cmake_policy(VERSION 3.21...3.31)
include(FetchContent)

function(sca_link_eigen target)
  if(NOT TARGET Eigen3::Eigen AND NOT FETCHCONTENT_SOURCE_DIR_EIGEN)
    # Asking for 3.4 would refuse Eigen 5.
    find_package(Eigen3 QUIET NO_MODULE)
    if(Eigen3_FOUND AND Eigen3_VERSION VERSION_LESS 3.4)
      message(FATAL_ERROR "sca needs Eigen 3.4 or later, but ${Eigen3_DIR} has ${Eigen3_VERSION}. "
                          "Set Eigen3_DIR, or CMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON to fetch it.")
    endif()
  endif()
  if(TARGET Eigen3::Eigen)
    target_link_libraries(${target} INTERFACE Eigen3::Eigen)
    return()
  endif()
  message(STATUS "sca: fetching Eigen")
  # Release 3.4.0, by commit: the checksums of its archives have changed over time.
  FetchContent_Declare(eigen
    GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git
    GIT_TAG 3147391d946bb4b6c68edd901f2add6ac1f31f8c
    SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(eigen)
  target_include_directories(${target} INTERFACE "${eigen_SOURCE_DIR}")
endfunction()

function(sca_link_lbfgspp target)
  # Version 0.1 has no CMake package.
  find_path(SCA_LBFGSPP_INCLUDE_DIR LBFGS.h)
  if(SCA_LBFGSPP_INCLUDE_DIR AND NOT FETCHCONTENT_SOURCE_DIR_LBFGSPP)
    target_include_directories(${target} INTERFACE "${SCA_LBFGSPP_INCLUDE_DIR}")
    return()
  endif()
  message(STATUS "sca: fetching LBFGSpp")
  # Its own CMakeLists.txt is passed over, as that insists on an installed Eigen.
  FetchContent_Declare(lbfgspp
    URL https://github.com/yixuan/LBFGSpp/archive/refs/tags/v0.4.0.tar.gz
    URL_HASH SHA256=39c4aaebd8b94ccdc98191d51913a31cddd618cc0869d99f07a4b6da83ca6254
    SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(lbfgspp)
  target_include_directories(${target} INTERFACE "${lbfgspp_SOURCE_DIR}/include")
endfunction()

function(sca_add_core include_dir)
  if(TARGET sca::sca)
    return()
  endif()
  add_library(sca::dependencies INTERFACE IMPORTED GLOBAL)
  sca_link_eigen(sca::dependencies)
  sca_link_lbfgspp(sca::dependencies)
  if(SCA_OPENMP OR NOT DEFINED SCA_OPENMP)
    find_package(OpenMP QUIET COMPONENTS CXX)
    if(OpenMP_CXX_FOUND)
      target_link_libraries(sca::dependencies INTERFACE OpenMP::OpenMP_CXX)
    else()
      message(STATUS "sca: OpenMP was not found, so everything runs on one thread")
    endif()
  endif()

  add_library(sca::sca INTERFACE IMPORTED GLOBAL)
  target_include_directories(sca::sca INTERFACE "${include_dir}")
  target_compile_features(sca::sca INTERFACE cxx_std_23)
  target_link_libraries(sca::sca INTERFACE sca::dependencies)
endfunction()

# Defines sca::io, or sets `problem` to the reason why it cannot.
function(sca_add_io problem)
  set(${problem} "" PARENT_SCOPE)
  if(TARGET sca::io)
    return()
  endif()
  find_package(ZLIB QUIET)
  find_package(FastFloat QUIET)
  find_package(nlohmann_json QUIET)
  find_path(SCA_CSV_INCLUDE_DIR csv.h)
  find_library(SCA_CSV_LIBRARY csv)

  set(missing "")
  if(NOT ZLIB_FOUND)
    list(APPEND missing "zlib (zlib1g-dev)")
  endif()
  if(NOT SCA_CSV_INCLUDE_DIR OR NOT SCA_CSV_LIBRARY)
    list(APPEND missing "libcsv (libcsv-dev)")
  endif()
  if(NOT FastFloat_FOUND)
    list(APPEND missing "fast_float (libfast-float-dev)")
  endif()
  if(NOT nlohmann_json_FOUND)
    list(APPEND missing "nlohmann-json (nlohmann-json3-dev)")
  endif()
  if(missing)
    list(JOIN missing ", " missing)
    set(${problem} "sca::io needs ${missing}" PARENT_SCOPE)
    return()
  endif()

  add_library(sca::io INTERFACE IMPORTED GLOBAL)
  target_include_directories(sca::io INTERFACE "${SCA_CSV_INCLUDE_DIR}")
  target_link_libraries(sca::io INTERFACE
    sca::sca ZLIB::ZLIB "${SCA_CSV_LIBRARY}" FastFloat::fast_float nlohmann_json::nlohmann_json)
endfunction()

# Defines sca::rdf and sca::io, or sets `problem` to the reason why it cannot.
function(sca_add_rdf problem)
  sca_add_io(reason)
  set(${problem} "${reason}" PARENT_SCOPE)
  if(reason OR TARGET sca::rdf)
    return()
  endif()
  find_path(SCA_SERD_INCLUDE_DIR serd-0/serd/serd.h)
  find_library(SCA_SERD_LIBRARY serd-0)
  find_package(pegtl 3 QUIET)
  if(NOT SCA_SERD_INCLUDE_DIR OR NOT SCA_SERD_LIBRARY OR NOT pegtl_FOUND)
    set(${problem} "sca::rdf needs serd (libserd-dev) and PEGTL 3 (tao-pegtl-dev)" PARENT_SCOPE)
    return()
  endif()

  add_library(sca::rdf INTERFACE IMPORTED GLOBAL)
  target_include_directories(sca::rdf INTERFACE "${SCA_SERD_INCLUDE_DIR}")
  target_link_libraries(sca::rdf INTERFACE sca::io "${SCA_SERD_LIBRARY}" taocpp::pegtl)
endfunction()

# Always built from source in the project that links it, because Eigen's alignment follows -march.
function(sca_add_precompiled)
  if(TARGET sca::precompiled)
    return()
  endif()
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  add_library(sca_precompiled STATIC EXCLUDE_FROM_ALL "${here}/precompiled.cpp"
    "${here}/precompiled_relational.cpp")
  add_library(sca::precompiled ALIAS sca_precompiled)
  target_sources(sca_precompiled PUBLIC "${here}/same_march.cpp")
  target_compile_definitions(sca_precompiled PUBLIC SCA_PRECOMPILED PRIVATE SCA_PRECOMPILING)
  target_link_libraries(sca_precompiled PUBLIC sca::sca)
  set_target_properties(sca_precompiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
