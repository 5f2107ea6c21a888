// The library sca::precompiled: training for the built-in metrics, compiled once.

#include "sca/model.hpp"

namespace sca {

template class SCAModel<FullMetric<float>>;
template class SCAModel<FullMetric<double>>;
template class SCAModel<DiagonalMetric<float>>;
template class SCAModel<DiagonalMetric<double>>;

}  // namespace sca
