// Compiled into sca::precompiled and into each target that links it. Eigen aligns memory to the
// widest vector, so a mix of widths would corrupt the heap. This makes it a link error instead.

namespace sca::detail {

#if defined(__AVX512F__)
#define SCA_SAME_MARCH compile_sca_precompiled_with_the_same_march_avx512
#elif defined(__AVX__)
#define SCA_SAME_MARCH compile_sca_precompiled_with_the_same_march_avx
#else
#define SCA_SAME_MARCH compile_sca_precompiled_with_the_same_march_baseline
#endif

bool SCA_SAME_MARCH();

#ifdef SCA_PRECOMPILING
bool SCA_SAME_MARCH() { return true; }
#else
[[maybe_unused]] static const bool same_march = SCA_SAME_MARCH();
#endif

}  // namespace sca::detail
