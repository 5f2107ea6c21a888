#pragma once

#include <variant>

#include "sca/model.hpp"

namespace sca {

/// A model of any built-in type. RuntimeModel works with one without visiting it.
using AnyModel = std::variant<SCAModel<FullMetric<float>>, SCAModel<FullMetric<double>>,
                              SCAModel<DiagonalMetric<float>>, SCAModel<DiagonalMetric<double>>>;

}  // namespace sca
