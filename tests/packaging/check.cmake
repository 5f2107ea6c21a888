# Builds and runs a copy of downstream/ outside the checkout, taking sca by `route`.
# A failure leaves its folder behind to be looked at.
cmake_minimum_required(VERSION 3.21)

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "Working in ${work}")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/downstream" DESTINATION "${work}")

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${work}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(options "-DCMAKE_CXX_COMPILER=${compiler}" "-DSCA_LBFGSPP_INCLUDE_DIR=${lbfgspp_headers}")
if(eigen_package)
  list(APPEND options "-DEigen3_DIR=${eigen_package}")
else()
  list(APPEND options "-DFETCHCONTENT_SOURCE_DIR_EIGEN=${eigen_headers}")
endif()

if(route STREQUAL "find_package")
  run("${CMAKE_COMMAND}" --install "${binary}" --prefix "${work}/installed")
  file(RENAME "${work}/installed" "${work}/moved here")
  list(APPEND options "-DCMAKE_PREFIX_PATH=${work}/moved here" -DPRECOMPILED=${precompiled})
elseif(route STREQUAL "archive")
  run("${CMAKE_CPACK_COMMAND}" --config "${binary}/CPackConfig.cmake" -B "${work}/packed")
  file(GLOB archive "${work}/packed/*.tar.gz")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${work}/unpacked")
  file(GLOB prefix "${work}/unpacked/*")
  list(APPEND options "-DCMAKE_PREFIX_PATH=${prefix}" -DSCA_IO=${io} -DSCA_RDF=${rdf})
elseif(route STREQUAL "add_subdirectory")
  list(APPEND options "-DSOURCE=${source}" -DSCA_OPENMP=OFF)
elseif(route STREQUAL "FetchContent")
  # A repository of its own holds uncommitted changes too, and needs no checkout.
  file(COPY "${source}/CMakeLists.txt" "${source}/cmake" "${source}/include"
    DESTINATION "${work}/sca")
  run(git -C sca init --quiet --initial-branch=main)
  run(git -C sca add .)
  run(git -C sca -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false
    commit --quiet --message=Test)
  # The dependencies are fetched too, from local sources.
  file(GLOB headers "${lbfgspp_headers}/LBFGS*")
  file(COPY ${headers} DESTINATION "${work}/lbfgspp/include")
  list(APPEND options "-DREPOSITORY=file://${work}/sca"
    "-DFETCHCONTENT_SOURCE_DIR_EIGEN=${eigen_headers}"
    "-DFETCHCONTENT_SOURCE_DIR_LBFGSPP=${work}/lbfgspp")
endif()

run("${CMAKE_COMMAND}" -S downstream -B build -G "${generator}" --no-warn-unused-cli ${options})
run("${CMAKE_COMMAND}" --build build --config Debug)
run("${CMAKE_CTEST_COMMAND}" --test-dir build -C Debug --output-on-failure --no-tests=error)
file(REMOVE_RECURSE "${work}")
