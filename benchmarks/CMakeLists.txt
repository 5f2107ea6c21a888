add_custom_target(benchmarks)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  sca_can_compile("${source}" possible)
  if(possible)
    sca_add_program(benchmark_${name} EXCLUDE_FROM_ALL "${source}")
    # Benchmarks measure against the tests' literal forms.
    target_include_directories(benchmark_${name} PRIVATE ../tests)
    set_target_properties(benchmark_${name} PROPERTIES OUTPUT_NAME ${name})
    add_dependencies(benchmarks benchmark_${name})
  endif()
endforeach()
