// The engines of sca::relational, compiled once for sca::precompiled.

#include "sca/relational/detail/fit.hpp"

namespace sca::relational::detail {

template Fitted fit<void>(const Data&, const ModelOptions&, const FitOptions&);

}  // namespace sca::relational::detail
