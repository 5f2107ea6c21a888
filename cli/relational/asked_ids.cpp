#include "relational/asked_ids.hpp"

#include "sca/io/detail/text/lines.hpp"

namespace sca::cli {

void AskedIds::declare(const Command& command) {
  command->add_option("--for", ids, "An entity to answer for; may be repeated (default: all)")
      ->type_name("ID")
      ->allow_extra_args(false);
  command.text("--for-file", file, "FILE", "The same, with one id on each line");
}

std::vector<std::string> AskedIds::read() const {
  std::vector<std::string> all = ids;
  if (file.empty()) return all;
  io::detail::File text = io::detail::read_file(file);
  io::detail::prepare_text(text);
  for (io::detail::Lines lines{text.bytes}; !lines.done();) {
    if (const std::string_view line = lines.take(); !line.empty()) all.emplace_back(line);
  }
  return all;
}

}  // namespace sca::cli
