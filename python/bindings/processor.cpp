// sca._processor, which is imported first. It refuses a processor on which sca._core would die of
// an illegal instruction, so this file alone is compiled for any processor.

#include <Python.h>

PyMODINIT_FUNC PyInit__processor() {
#ifdef SCA_NEEDS_X86_64_V3
  if (!__builtin_cpu_supports("x86-64-v3")) {
    PyErr_SetString(PyExc_ImportError,
                    "this build of sca needs an x86-64-v3 processor, with AVX2 and FMA. To use sca "
                    "on this one, run pip install -C cmake.define.SCA_NATIVE=ON on its source.");
    return nullptr;
  }
#endif
  static PyModuleDef module{
      PyModuleDef_HEAD_INIT, "_processor", nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr};
  return PyModuleDef_Init(&module);
}
