# Uses the source tree as a part of another project, without OpenMP.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

copy_source_tree()
empty_precompiled("${work}/sca/cmake")
use_downstream(build "-DSOURCE=${work}/sca" -DSCA_OPENMP=OFF -DPRECOMPILED=ON)

file(REMOVE_RECURSE "${work}")
