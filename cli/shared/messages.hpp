#pragma once

#include <string>

#include "sca/io/table_options.hpp"

namespace sca::cli {

/// Leaves out the readers' summaries from now on, but not their warnings.
void be_quiet();

/// Prints on standard error what a reader says of the file of `--name`, and spells its advice as
/// the program's options. A file among several has a `prefix` for their values, such as "rates=".
io::Messages messages_for(const std::string& name, const std::string& prefix = {});

}  // namespace sca::cli
