# An older compiler or CMake is refused by name, before anything is installed or built.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

function(write_script name body)
  file(WRITE "${work}/${name}" "#!/bin/sh\n${body}\n")
  file(CHMOD "${work}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

write_script(old/cmake "echo cmake version 4.3.5")
write_script(old-c++
  "exec '${compiler}' -w -U__GNUC__ -D__GNUC__=15 -U__clang_major__ -D__clang_major__=21 \"$@\"")

# The copy has no presets, so it could build nothing.
copy_source_tree()
file(COPY "${source}/run" DESTINATION "${work}/sca")
set(env "${CMAKE_COMMAND}" -E env)
expect(FAILURE "^sca needs CMake 4.4.* 4.3.5" ${env} "PATH=${work}/old:$ENV{PATH}" sca/run demo)
expect(FAILURE "^sca needs GCC 16 or clang 22" ${env} "CXX=${work}/old-c++" sca/run demo)
expect(FAILURE "sca needs GCC 16 or clang 22" ${configure} -S sca -B build
  "-DCMAKE_CXX_COMPILER=${work}/old-c++")

file(REMOVE_RECURSE "${work}")
