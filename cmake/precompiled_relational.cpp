// The engines of sca::relational, compiled once for sca::precompiled.

#include "sca/relational/detail/fit.hpp"
#include "sca/relational/detail/newcomers/fold_in.hpp"

namespace sca::relational::detail {

template Fitted fit<void>(const Data&, const ModelOptions&, const FitOptions&, const Earlier*);
template Newcomer fold_in<void>(const Fitted&, bool, int, std::span<const NewCell>);

}  // namespace sca::relational::detail
