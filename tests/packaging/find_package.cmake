# Installs this build, moves it, and uses every component from there.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

set(prefix "${work}/moved here")
run("${CMAKE_COMMAND}" --install "${binary}" --config "${config}" --prefix installed)
file(RENAME "${work}/installed" "${prefix}")
if(program)
  expect(SUCCESS "^sca [0-9]" "${prefix}/bin/sca" --version)
endif()

empty_precompiled("${prefix}/share/cmake/sca")
use_downstream(build "-DCMAKE_PREFIX_PATH=${prefix}" -DSCORE=ON -DPRECOMPILED=ON -DSCA_IO=${io}
  -DSCA_RDF=${rdf})

# What is missing is named, and not downloaded.
if(io)
  expect(FAILURE "sca::rdf needs .*PEGTL 3" ${configure} -S downstream -B build -DSCA_RDF=ON
    -DCMAKE_DISABLE_FIND_PACKAGE_pegtl=ON)
endif()
file(REMOVE_RECURSE "${prefix}/share/cmake/sca/fetched")
expect(FAILURE "sca needs Eigen" ${configure} -S downstream -B build -UEigen3_DIR
  "-DCMAKE_FIND_ROOT_PATH=${prefix}" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY)

file(REMOVE_RECURSE "${work}")
