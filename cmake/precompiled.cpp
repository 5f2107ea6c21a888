// The library sca::precompiled: training and the kernels for the built-in metrics, compiled once.

#include "sca/fit.hpp"

namespace sca {

SCA_INSTANTIATE(template, float)
SCA_INSTANTIATE(template, double)

}  // namespace sca
