// The model file and the report of sca::io, compiled once for sca::precompiled.

#include "sca/io/detail/model/format.hpp"
#include "sca/io/detail/report/page.hpp"

namespace sca::io::detail {

template SavedModel<> parse_model<void>(const File&);
template std::string model_text<void>(const AnyModel&, const ModelNotes&);

}  // namespace sca::io::detail
