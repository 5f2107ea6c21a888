// One fold, with few queries. benchmarks/queries.cpp runs the whole protocol.

#include <cstdlib>

#include "catch.hpp"
#include "query_protocol.hpp"

TEST_CASE("two-hop queries find hidden answers on UMLS") {
  [[maybe_unused]] const char* root = std::getenv("SCA_DATA_DIR");
#ifdef NDEBUG
  if (root && is_directory(protocols::Path(root) / "umls")) {
    protocols::TwoHops found;
    found.add_fold(protocols::Path(root) / "umls", 0, false, 300,
                   {.threads = 1, .holdout = false, .max_iterations = 20});
    REQUIRE(found.model.queries >= 30);
    CHECK(found.model.first >= 0.7 * found.model.queries);
    CHECK(found.model.as_many > found.popular.as_many);
    return;
  }
#endif
  WARN("Skipped: this needs a release build, and the data sets in SCA_DATA_DIR");
}
