#include "inputs.hpp"

namespace sca::cli {

void report(const Arguments&) { fail("the report is not available"); }

}  // namespace sca::cli
