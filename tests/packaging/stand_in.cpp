// Stands in for the program in archive.cmake. It uses the same run-time libraries, and prints how
// it was compiled.

#include <zlib.h>

#include <iostream>

int main() {
#if defined(__AVX2__) && !defined(__AVX512F__)
  std::cout << "AVX2 ";
#endif
#ifndef SCA_WITH_RDF
  std::cout << "without RDF ";
#endif
#ifdef _OPENMP
#pragma omp parallel num_threads(1)
#endif
  std::cout << zlibVersion() << '\n';
}
