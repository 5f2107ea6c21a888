# Files whose vectors differ in width must not make one program. The compiler is called directly,
# as by a user without CMake.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

# main.cpp gets the check as every user does. part.cpp includes it alone, which is quicker.
file(WRITE "${work}/main.cpp" "#include <sca/support/eigen.hpp>\nint part();\n"
  "int main() { return part(); }\n")
file(WRITE "${work}/part.cpp" "#include <sca/support/same_march.hpp>\nint part() { return 0; }\n")
set(compile "${compiler}" -std=c++23 -O2 -fPIC "-I${source}/include" "-isystem${eigen_headers}")
set(refusal "compile_all_files_that_use_sca_with_the_same_march")

run(${compile} -march=x86-64 -c main.cpp)
foreach(level v2 v3 v4)
  run(${compile} -march=x86-64-${level} -c part.cpp -o ${level}.o)
endforeach()

# Both of these have vectors of 16 bytes.
run(${compile} main.o v2.o -o same)
run(./same)
expect(FAILURE ${refusal} ${compile} main.o v3.o)
expect(FAILURE ${refusal} ${compile} v4.o main.o -Wl,--gc-sections)
expect(FAILURE ${refusal} ${compile} -shared v3.o v4.o)

# A shared library is checked as it is loaded.
foreach(level v2 v3)
  run(${compile} -shared ${level}.o -o lib${level}.so)
  run(${compile} main.o ./lib${level}.so -o shared_${level})
endforeach()
run(./shared_v2)
expect(FAILURE "with the same -march" ./shared_v3)

file(REMOVE_RECURSE "${work}")
