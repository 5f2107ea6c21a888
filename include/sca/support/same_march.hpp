#pragma once

// Eigen aligns memory to the widest vector that -march allows, so a program whose files differ in
// that width frees memory wrongly and corrupts the heap. This header refuses such a program.

#include <stdexcept>

#ifdef __ELF__

#if defined(__AVX512F__)
#define SCA_VECTOR_BYTES 64
#elif defined(__AVX__)
#define SCA_VECTOR_BYTES 32
#else
#define SCA_VECTOR_BYTES 16
#endif

namespace sca::detail {

/// The linker keeps one copy of this function for each width, and each copy defines the label. So
/// two widths are a "multiple definition" of it.
template <int Bytes>
[[gnu::used]] void claim_vector_width() {
  asm(".globl compile_all_files_that_use_sca_with_the_same_march\n"
      "compile_all_files_that_use_sca_with_the_same_march:");
}
template void claim_vector_width<SCA_VECTOR_BYTES>();

/// The linker does not look into a shared library, so that compares widths as it is loaded.
inline int program_vector_bytes = SCA_VECTOR_BYTES;

template <int Bytes>
inline const bool has_program_vector_width =
    Bytes == program_vector_bytes ||
    (throw std::logic_error("compile all files that use sca with the same -march"), false);
template const bool has_program_vector_width<SCA_VECTOR_BYTES>;

}  // namespace sca::detail

#undef SCA_VECTOR_BYTES

#endif
