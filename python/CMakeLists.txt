# The package's compiled modules. pip builds them through scikit-build-core: see pyproject.toml.

if(NOT TARGET sca::io OR NOT TARGET sca::hnsw)
  message(FATAL_ERROR "The Python package needs the libraries that are named above. Install them.")
endif()

find_package(Python 3.11 REQUIRED
  COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind 3.1 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
list(FILTER sources EXCLUDE REGEX "/processor[.]cpp$")
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(_core PRIVATE ${sca_flags})
target_compile_definitions(_core PRIVATE SCA_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE ${sca_libraries})
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# The module brings its own C++ library, and hides it from the older ones of other modules.
target_link_options(_core PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)

add_library(_processor MODULE bindings/processor.cpp)
nanobind_extension_abi3(_processor)
target_compile_options(_processor PRIVATE ${sca_warnings})
target_compile_definitions(_processor PRIVATE Py_LIMITED_API=0x030B0000
  $<$<STREQUAL:${sca_march},-march=x86-64-v3>:SCA_NEEDS_X86_64_V3>)
target_link_libraries(_processor PRIVATE Python::Module)
target_link_options(_processor PRIVATE -static-libstdc++ -static-libgcc)

nanobind_add_stub(core_stub MODULE _core OUTPUT _core.pyi
  PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)

install(TARGETS _core _processor LIBRARY DESTINATION sca)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/_core.pyi" DESTINATION sca)
