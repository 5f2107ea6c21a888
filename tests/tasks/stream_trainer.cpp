#include "sca/tasks/stream_trainer.hpp"

#include "catch.hpp"
#include "sca/tasks/synthetic.hpp"

TEST_CASE("a stream of batches comes within a point of a fit on all the pairs") {
  const auto data =
      sca::make_synthetic({.items = 300, .features = 12, .components = 3, .pairs = 40000});
  const auto accuracy = [&](const auto& model) {
    return sca::Evaluation(model.log_odds(data.items, data.test), data.test).accuracy();
  };
  const auto batch = [&](sca::Index number) {
    sca::Pairs pairs;
    for (sca::Index i = 0; i < 1000; ++i)
      pairs.add(data.training[(1000 * number + i) % data.training.size()]);
    return pairs;
  };
  sca::SCAModel whole({.components = 3, .gates = false, .ridge = 1e-5});
  sca::SCAModel first = whole;
  whole.fit(data.items, data.training);
  first.fit(data.items, batch(0), {.holdout = sca::Holdout::none, .max_iterations = 20});
  REQUIRE(accuracy(first) < accuracy(whole) - 0.03);

  sca::StreamTrainer stream(first, data.items);
  for (sca::Index number = 1; number < 400; ++number) stream.step(batch(number));
  const double reached = accuracy(stream.model());
  CHECK(reached > accuracy(whole) - 0.01);

  sca::Pairs outside;
  outside.add(0, 300, true);
  CHECK_ERROR(stream.step(outside), "only 300 items");
  CHECK_ERROR(stream.step({}), "no pairs");
  CHECK(accuracy(stream.model()) == reached);
  CHECK_ERROR(sca::StreamTrainer(sca::SCAModel(), data.items), "not fitted");
}
