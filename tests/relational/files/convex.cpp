#include "io/scratch.hpp"
#include "relational/problems.hpp"
#include "sca/io/relational_file.hpp"

namespace relational_test {

TEST_CASE("a convex matrix or tensor is saved and loaded, at rank 0 too") {
  const Ids types = GENERATE(Ids{"a", "b"}, Ids{"a", "b", "c"});
  Random random(0);
  Data data;
  data.add_relation("y", types);
  for (int k = 0; k < 40; ++k) {
    std::vector<std::string> cell(types.size());
    for (std::string& name : cell) name = id(random.below(4));
    data.add("y", {cell.begin(), cell.end()}, random.normal());
  }
  const Model model = fitted(data, {.method = Method::convex, .ridge = GENERATE(0.5, 1e6)});
  const Scratch folder;
  sca::io::save_relational_model(folder / "model", model);
  const Model loaded = sca::io::load_relational_model(folder / "model");
  CHECK(same_bits(model, loaded));
  CHECK(loaded.chosen() == model.chosen());
}

}  // namespace relational_test
