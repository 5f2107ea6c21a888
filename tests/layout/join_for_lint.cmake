# Replaces the test programs and sca::precompiled in the compilation database by one unity source,
# so that clang-tidy walks Eigen and Catch2 once. So tests must keep their names in namespaces.
get_directory_property(parts DIRECTORY .. BUILDSYSTEM_TARGETS)
list(FILTER parts INCLUDE REGEX "^test_")

add_library(joined_for_lint OBJECT EXCLUDE_FROM_ALL)
set_target_properties(joined_for_lint PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(joined_for_lint PRIVATE ${sca_flags})
foreach(part IN LISTS parts ITEMS sca_precompiled)
  get_target_property(folder ${part} SOURCE_DIR)
  get_target_property(sources ${part} SOURCES)
  list(TRANSFORM sources PREPEND "${folder}/" REGEX "^[^/$]")
  target_sources(joined_for_lint PRIVATE ${sources})
  foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
    set_property(TARGET joined_for_lint APPEND PROPERTY ${property}
      "$<TARGET_PROPERTY:${part},${property}>")
  endforeach()
  get_target_property(libraries ${part} LINK_LIBRARIES)
  target_link_libraries(joined_for_lint PRIVATE ${libraries})
  set_target_properties(${part} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
