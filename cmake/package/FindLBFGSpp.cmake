# Defines LBFGSpp::LBFGSpp from its headers, as version 0.1 has no CMake package. A copy that was
# installed with sca comes last.

find_path(SCA_LBFGSPP_INCLUDE_DIR LBFGS.h PATHS "${CMAKE_CURRENT_LIST_DIR}/fetched/lbfgspp")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LBFGSpp REQUIRED_VARS SCA_LBFGSPP_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "Install liblbfgspp-dev, or set this to the folder of LBFGS.h.")
if(LBFGSpp_FOUND AND NOT TARGET LBFGSpp::LBFGSpp)
  add_library(LBFGSpp::LBFGSpp INTERFACE IMPORTED)
  target_include_directories(LBFGSpp::LBFGSpp INTERFACE "${SCA_LBFGSPP_INCLUDE_DIR}")
endif()
