file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  sca_can_compile("${source}" possible)
  if(NOT possible)
    continue()
  endif()
  sca_add_program(${name} "${source}")
  if(SCA_BUILD_TESTS)
    # Their work is done in sca::precompiled.
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()

  set(arguments "")
  if(name STREQUAL "synthetic_recovery")
    set(arguments synthetic_recovery.svg)
  endif()
  if(name MATCHES "^(centaur|link_prediction|search|synthetic_recovery)$")
    add_test(NAME "example: ${name}" COMMAND ${name} ${arguments})
    set_tests_properties("example: ${name}" PROPERTIES
      LABELS examples ENVIRONMENT ${sca_test_environment})
  endif()
endforeach()

if(NOT SCA_BUILD_TESTS AND TARGET synthetic_recovery)
  # The demo fits one kind of model, which compiles sooner than all of sca::precompiled.
  set_target_properties(synthetic_recovery PROPERTIES LINK_LIBRARIES sca::sca)
endif()

# These two read public data.
foreach(name IN ITEMS monks bridge)
  if(TARGET ${name} AND IS_DIRECTORY "$ENV{SCA_DATA_DIR}")
    add_test(NAME "example: ${name}" COMMAND ${name} "$ENV{SCA_DATA_DIR}")
    set_tests_properties("example: ${name}" PROPERTIES
      LABELS examples ENVIRONMENT ${sca_test_environment})
  endif()
endforeach()

if(TARGET distributed)
  sca_test_on_two_ranks("example: distributed" distributed)
endif()
if(TARGET digits)
  add_test(NAME "example: digits" COMMAND "${sca_skip_launcher}" "${CMAKE_COMMAND}"
    -Dprogram=$<TARGET_FILE:digits> -P "${PROJECT_SOURCE_DIR}/tests/digits.cmake")
  set_tests_properties("example: digits" PROPERTIES
    LABELS examples ENVIRONMENT ${sca_test_environment} SKIP_RETURN_CODE ${sca_skip_status})
endif()
