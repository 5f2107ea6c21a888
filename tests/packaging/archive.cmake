# Packs a build that is tuned for this processor, and checks that the archive suits others. A small
# program stands in for sca, which would take minutes to compile again.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

copy_source_tree()
empty_precompiled("${work}/sca/cmake")
file(COPY "${source}/cli/CMakeLists.txt" "${CMAKE_CURRENT_LIST_DIR}/stand_in.cpp"
  DESTINATION "${work}/sca/cli")
file(COPY "${source}/benchmarks/CMakeLists.txt" DESTINATION "${work}/sca/benchmarks")

# A missing PEGTL must not cost the program.
run(${configure} -S sca -B build -DSCA_BUILD_TESTS=OFF -DSCA_BUILD_EXAMPLES=OFF
  -DCMAKE_DISABLE_FIND_PACKAGE_pegtl=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)
run("${CMAKE_CPACK_COMMAND}" --config build/CPackConfig.cmake -C Release -B packed)
file(GLOB archive "${work}/packed/*.tar.gz")
file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${work}/unpacked")
file(GLOB prefix "${work}/unpacked/*")
file(REMOVE_RECURSE "${work}/build")

set(sca "${prefix}/bin/sca")
expect(SUCCESS "^AVX2 without RDF" "${sca}")

execute_process(COMMAND ldd "${sca}" OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "=> [^\n]+" outside "${listing}")
list(FILTER outside EXCLUDE REGEX "/unpacked/|/lib(c|m|dl|rt|pthread)[.]so")
if(outside OR NOT listing MATCHES "/unpacked/")
  message(FATAL_ERROR "The program must bring all but the C library:\n${listing}")
endif()

use_downstream(build "-DCMAKE_PREFIX_PATH=${prefix}")

find_program(emulator qemu-x86_64)
if(emulator)
  expect(SUCCESS "AVX2" "${emulator}" -cpu Haswell "${sca}")
  foreach(processor Nehalem IvyBridge)
    expect(FAILURE "needs an x86-64-v3 processor" "${emulator}" -cpu ${processor} "${sca}")
  endforeach()
else()
  message("Skipped: older processors are emulated by qemu-x86_64, which is not installed")
endif()

file(REMOVE_RECURSE "${work}")
