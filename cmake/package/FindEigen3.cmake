# Defines Eigen3::Eigen from Eigen's own package, or else from a copy that was installed with sca.

if(NOT TARGET Eigen3::Eigen)
  # Asking for 3.4 would refuse Eigen 5.
  find_package(Eigen3 QUIET CONFIG)
  if(Eigen3_FOUND AND Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "sca needs Eigen 3.4 or later, but ${Eigen3_DIR} has ${Eigen3_VERSION}. "
                        "Set Eigen3_DIR to the folder of a later Eigen3Config.cmake.")
  endif()
endif()
if(NOT TARGET Eigen3::Eigen AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/fetched/eigen")
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE "${CMAKE_CURRENT_LIST_DIR}/fetched/eigen")
endif()

set(Eigen3_FOUND FALSE)
if(TARGET Eigen3::Eigen)
  set(Eigen3_FOUND TRUE)
elseif(Eigen3_FIND_REQUIRED)
  message(FATAL_ERROR "sca needs Eigen 3.4 or later (libeigen3-dev). Install it, or set Eigen3_DIR.")
endif()
