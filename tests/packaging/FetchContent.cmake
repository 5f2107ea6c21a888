# Fetches sca from a local repository, and lets it fetch its dependencies from local folders.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

copy_source_tree()
run(git -C sca init --quiet --initial-branch=main)
run(git -C sca add .)
run(git -C sca -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false
  commit --quiet --message=Test)
file(GLOB headers "${lbfgspp_headers}/LBFGS*")
file(COPY ${headers} DESTINATION "${work}/lbfgspp/include")
use_downstream(build "-DREPOSITORY=file://${work}/sca" -DSCA_INSTALL=ON
  "-DFETCHCONTENT_SOURCE_DIR_EIGEN=${eigen_headers}"
  "-DFETCHCONTENT_SOURCE_DIR_LBFGSPP=${work}/lbfgspp")

# Once installed, it works on a machine that has neither dependency.
set(prefix "${work}/installed")
run("${CMAKE_COMMAND}" --install build --config Debug --prefix "${prefix}")
use_downstream(offline "-DCMAKE_PREFIX_PATH=${prefix}" -UEigen3_DIR -USCA_LBFGSPP_INCLUDE_DIR
  "-DCMAKE_FIND_ROOT_PATH=${prefix}" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY
  -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY)

file(REMOVE_RECURSE "${work}")
