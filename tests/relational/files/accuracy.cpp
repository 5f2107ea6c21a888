// One quick fit for each protocol. benchmarks/relational.cpp runs every set and fold.

#include <cstdlib>

#include "catch.hpp"
#include "relational_protocols.hpp"
#include "relational_ring.hpp"

namespace protocols {

/// Empty if the test must be skipped.
inline Path data_folder([[maybe_unused]] const char* name) {
#ifdef NDEBUG
  const char* root = std::getenv("SCA_DATA_DIR");
  if (root && is_directory(Path(root) / name)) return Path(root) / name;
#endif
  WARN("Skipped: this needs a release build, and the data sets in SCA_DATA_DIR");
  return {};
}

TEST_CASE("average precision on masked cells of Nations") {
  const Path folder = data_folder("nations");
  if (folder.empty()) return;
  const Folds folds(folder);
  Model model;
  model.fit(folds.training(0, Loss::bernoulli, true), {.threads = 1, .max_iterations = 50});
  CHECK(folds.test(0, model).average_precision() >= 0.87);
}

TEST_CASE("on FilmTrust the default matches tuned ALS, and its intervals cover") {
  const Path folder = data_folder("filmtrust");
  if (folder.empty()) return;
  Data all, train, test;
  sca::io::read_relation(folder / "ratings.txt", all, "y", {"user", "film"});
  for (Data* part : {&train, &test}) part->add_relation("y", {"user", "film"});
  const Cells cells = detail::merged(all.cells()[0]);
  sca::Random random(0);
  for (Index e = 0; e < cells.size(); ++e) {
    const Ids ids{all.schema().ids(0)[cells[e][0]], all.schema().ids(1)[cells[e][1]]};
    (random.below(5) > 0 ? train : test).add("y", ids, cells.values[e]);
  }
  Model untuned, als({.method = Method::als});
  for (Model* model : {&untuned, &als}) model->fit(train, {.threads = 1});
  CHECK(mean_loss(test, untuned.predict(test)) <= mean_loss(test, als.predict(test)));
  CHECK(std::abs(coverage(test, untuned.predict(test)) - 0.9) < 0.03);
}

TEST_CASE("RESCAL reaches its published area on Kinships") {
  const Path folder = data_folder("kinships");
  if (folder.empty()) return;
  const Folds folds(folder);
  Model model({.rank = 100, .ridge = 5});
  model.fit(folds.training(0, Loss::gaussian, false),
            {.threads = 1, .holdout = false, .max_iterations = 12});
  CHECK(trapezoid_area(folds.test(0, model, true)) >= 0.95);
}

TEST_CASE("the default ranks UMLS's standard split well, with probabilities that hold") {
  const Path folder = data_folder("umls");
  if (folder.empty()) return;
  const StandardSplit split(folder);
  Model model;
  model.fit(split.train, {.threads = 1});
  CHECK(split.rank(model).mean_reciprocal() >= 0.95);
  CHECK(split.among_hardest_rivals(model).calibration_error() < 0.05);
}

}  // namespace protocols
