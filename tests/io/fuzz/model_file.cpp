// A model file is refused with sca::Error, or else survives being written and read again.
// docs/files.md gives the commands.

#include "sca/io/detail/model/format.hpp"

#include <cstdint>
#include <cstdlib>
#include <string>

#include "sca/io/relational_file.hpp"

namespace {

std::string rewritten(const std::string& text) {
  if (text.find(sca::io::detail::relational_format) != std::string::npos) {
    return sca::io::detail::write_relational(sca::io::detail::parse_relational({"input", text}));
  }
  const auto saved = sca::io::detail::parse_model({"input", text});
  const auto write = [&](const auto& model) {
    return sca::io::detail::write_model(model, saved.notes);
  };
  return std::visit(write, saved.model);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string text;
  try {
    text = rewritten({data, data + size});
  } catch (const sca::Error&) {
    return 0;
  }
  if (rewritten(text) != text) std::abort();
  return 0;
}
