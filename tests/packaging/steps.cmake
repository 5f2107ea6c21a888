# The steps that the scripts here share. Each script works in a new folder outside the checkout,
# which a failure leaves behind to be looked at.

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "Working in ${work}")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/downstream" DESTINATION "${work}")

string(REPLACE ";" ":" path "${prefixes}")
set(ENV{CMAKE_PREFIX_PATH} "${path}:$ENV{CMAKE_PREFIX_PATH}")
set(configure "${CMAKE_COMMAND}" -G "${generator}" -Wno-unused-cli
  "-DCMAKE_CXX_COMPILER=${compiler}" "-DSCA_LBFGSPP_INCLUDE_DIR=${lbfgspp_headers}")
if(eigen_package)
  list(APPEND configure "-DEigen3_DIR=${eigen_package}")
else()
  list(APPEND configure "-DFETCHCONTENT_SOURCE_DIR_EIGEN=${eigen_headers}")
endif()

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${work}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Runs the command after `pattern`. It must end as `outcome` says, SUCCESS or FAILURE, and print a
# match.
function(expect outcome pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${work}" RESULT_VARIABLE status
    OUTPUT_VARIABLE output ERROR_VARIABLE output)
  set(ended FAILURE)
  if(status EQUAL 0)
    set(ended SUCCESS)
  endif()
  # CMake wraps its messages.
  string(REGEX REPLACE "[ \n]+" " " words "${output}")
  if(NOT ended STREQUAL outcome OR NOT words MATCHES "${pattern}")
    message(FATAL_ERROR "Expected ${outcome} and \"${pattern}\" from ${ARGN}:\n${output}")
  endif()
endfunction()

# Configures, builds and tests downstream/ in `folder`, with the options that follow.
function(use_downstream folder)
  run(${configure} -S downstream -B ${folder} ${ARGN})
  run("${CMAKE_COMMAND}" --build ${folder} --config Debug)
  run("${CMAKE_CTEST_COMMAND}" --test-dir ${folder} -C Debug --output-on-failure --no-tests=error)
endfunction()

# Copies the library's source tree to sca/. It holds uncommitted changes too, and needs no checkout.
function(copy_source_tree)
  file(COPY "${source}/CMakeLists.txt" "${source}/LICENSE" "${source}/cmake" "${source}/include"
    DESTINATION "${work}/sca")
endfunction()

# The main build compiles sca::precompiled, which takes minutes. Here its sources in `folder` only
# have to find their headers.
function(empty_precompiled folder)
  file(GLOB sources "${folder}/precompiled*.cpp")
  if(NOT sources)
    message(FATAL_ERROR "${folder} lacks the sources of sca::precompiled")
  endif()
  foreach(path IN LISTS sources)
    file(STRINGS "${path}" lines REGEX "^#include ")
    list(TRANSFORM lines REPLACE "^#include ([^ ]+).*" "#if !__has_include(\\1)\n#error\n#endif\n")
    file(WRITE "${path}" ${lines} "#include \"sca/support/same_march.hpp\"\n")
  endforeach()
endfunction()
