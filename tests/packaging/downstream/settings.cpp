// Checks what linking sca gives a target. It parses no large header, so every route can afford it.

#include <sca/support/error.hpp>

#if __cplusplus < 202302L
#error "C++23 is not switched on"
#endif

#if !__has_include(<Eigen/Core>) || !__has_include(<LBFGS.h>)
#error "A dependency is not on the path"
#endif

#if defined(_OPENMP) != WITH_OPENMP
#error "OpenMP is not as it was asked for"
#endif

#if defined(SCA_PRECOMPILED) != WITH_PRECOMPILED
#error "sca::precompiled is not as it was asked for"
#endif

int main() {}
