// The model file of sca::io, compiled once for sca::precompiled.

#include "sca/io/detail/model/format.hpp"

namespace sca::io::detail {

template SavedModel<> read_model_file<void>(const std::filesystem::path&);
template std::string model_text<void>(const AnyModel&, const ModelNotes&);

}  // namespace sca::io::detail
