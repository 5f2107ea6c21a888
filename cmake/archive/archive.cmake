# Makes CPack's archive, whose program must run on other machines.

if(TARGET sca_cli AND NOT SCA_NATIVE AND LINUX)
  if(sca_march STREQUAL "-march=x86-64-v3")
    add_library(sca_processor_check OBJECT "${CMAKE_CURRENT_LIST_DIR}/processor_check.cpp")
    target_compile_options(sca_processor_check PRIVATE ${sca_warnings} -march=x86-64)
    target_link_libraries(sca_cli PRIVATE sca_processor_check)
  endif()

  # The program brings all but the C library. Only the older kind of run path also serves the
  # libraries' own dependencies.
  target_link_options(sca_cli PRIVATE -static-libstdc++ -static-libgcc LINKER:--disable-new-dtags)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_BINDIR}"
    OUTPUT_VARIABLE from_program)
  set_target_properties(sca_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${from_program}/sca")
  install(TARGETS sca_cli RUNTIME_DEPENDENCY_SET sca_cli_libraries)
  install(RUNTIME_DEPENDENCY_SET sca_cli_libraries
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|mvec|dl|rt|pthread)[.]so"
    LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/sca")
elseif(TARGET sca_cli)
  install(TARGETS sca_cli)
endif()

if(TARGET sca_cli AND SCA_NATIVE)
  # This build suits only this processor, so CPack makes a second one with the same settings.
  set(portable "${PROJECT_BINARY_DIR}/portable")
  set(settings "")
  get_cmake_property(names CACHE_VARIABLES)
  foreach(name IN LISTS names)
    get_property(type CACHE ${name} PROPERTY TYPE)
    if(NOT type MATCHES "INTERNAL|STATIC")
      string(APPEND settings "set(${name} [==[$CACHE{${name}}]==] CACHE STRING \"\" FORCE)\n")
    endif()
  endforeach()
  file(WRITE "${portable}-settings.cmake" "${settings}")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/build_portable.cmake.in" build_portable.cmake @ONLY)
  set(CPACK_INSTALL_SCRIPTS "${PROJECT_BINARY_DIR}/build_portable.cmake")
  set(CPACK_INSTALL_CMAKE_PROJECTS "${portable}" sca ALL /)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/build/" "_cache/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
