// Runs on two ranks, which go through the same tests in step.

#include <cstdlib>

#include "catch.hpp"
#include "random_inputs.hpp"
#include "sca/mpi.hpp"
#include "sca/tasks/labels.hpp"
#include "similarity/models.hpp"

namespace {

using Metric = sca::FullMetric<double>;
using Model = sca::SCAModel<Metric>;

int own_rank() {
  static const int rank = [] {
    int value = 0;
    MPI_Init(nullptr, nullptr);
    std::atexit([] { MPI_Finalize(); });
    MPI_Comm_rank(MPI_COMM_WORLD, &value);
    return value;
  }();
  return rank;
}

struct Spread {
  int rank = own_rank();
  sca::Random random{1};
  Eigen::MatrixXd items = random.normal(60, 5);
  sca::Pairs all = inputs::pairs(random, 60, 900);
  Model model = Model::from_parameters(
      inputs::noisy_or<Metric>(inputs::model(random, {.gated = true, .calibrated = true}, false)),
      {.ridge = 1e-3});

  /// Rank 0 has the first `cut` pairs, and rank 1 the rest.
  sca::Pairs share(sca::Index cut = 200) const {
    sca::Pairs own;
    for (sca::Index i = 0; i < all.size(); ++i) {
      if ((i >= cut) == (rank == 1)) own.add(all[i]);
    }
    return own;
  }

  Eigen::VectorXd scores() const { return model.log_odds(items, all, 1); }
};

}  // namespace

TEST_CASE_METHOD(Spread, "two ranks sum to the loss and gradient of one process") {
  using namespace sca::detail;
  using sca::Parameters;
  const KernelsOf<Metric, sca::LogisticSimilarity<double>> kernels(1);
  const Space space = kernels.space_of(model, items, {});
  const Parameters parameters = kernels.parameters_of(model, space);
  Parameters expected = parameters;
  const double expected_loss = (*kernels.likelihood(space, all))(parameters, expected);

  const auto weight = [](const sca::Pairs& pairs) {
    return pairs.weight(true) + pairs.weight(false);
  };
  const auto own = kernels.likelihood(space, share());
  sca::mpi::detail::Ranks team(MPI_COMM_WORLD);
  SharedLoss shared(own.get(), weight(share()) / weight(all), team);
  Parameters gradient = parameters;
  CHECK(inputs::gap(shared(parameters, gradient), expected_loss) < 1e-12);
  CHECK(inputs::largest_gap(flatten(gradient, Moving::everything),
                            flatten(expected, Moving::everything)) < 1e-12);
}

TEST_CASE_METHOD(Spread, "two ranks train as one process does, even if one has no pairs") {
  Model alone = model;
  alone.fit(items, all, {.threads = 1, .max_iterations = 8, .warm_start = true});
  const sca::Index cut = GENERATE(0, 200);
  sca::mpi::train(model, items, share(cut), MPI_COMM_WORLD, {.max_iterations = 8});
  CHECK(inputs::largest_gap(scores(), alone.log_odds(items, all, 1)) < 1e-8);
}

TEST_CASE_METHOD(Spread, "two ranks make the whole default fit as one process does") {
  items = random.normal(400, 4);
  std::vector<int> classes;
  for (const auto& item : items.rowwise()) classes.push_back(item[0] > 0);
  sca::Pairs pairs;
  for (int i = 0; i < 6000; ++i) {
    const sca::Index u = random.below(400);
    const sca::Index v = (u + 1 + random.below(399)) % 400;
    pairs.add(u, v, std::abs(items(u, 0) - items(v, 0)) < 0.5);
  }
  const auto check = [&](const auto& source) {
    // Long runs of L-BFGS would magnify the rounding of the sums.
    const sca::FitOptions options{.threads = 1, .max_iterations = 8};
    Model alone;
    Model together;
    const sca::FitReport expected = alone.fit(items, source, options);
    const sca::FitReport found = sca::mpi::fit(together, items, source, MPI_COMM_WORLD, options);
    CHECK(expected.rung > sca::Rung::plain);
    CHECK(found.rung == expected.rung);
    CHECK(found.evaluations == expected.evaluations);
    CHECK(inputs::largest_gap(together.log_odds(items, pairs, 1), alone.log_odds(items, pairs, 1)) <
          1e-4);
  };
  check(pairs);
  check(sca::Labels(classes));

  pairs.add(rank, 7, true);
  CHECK_ERROR(sca::mpi::fit(model, items, pairs, MPI_COMM_WORLD), "the same");
}

TEST_CASE_METHOD(Spread, "an error on one rank ends both, and changes no model") {
  const Eigen::VectorXd before = scores();
  sca::Pairs own = share();
  sca::mpi::Options options;
  std::string cause = "only 60 items";
  SECTION("in its pairs") {
    if (rank == 1) own.add(0, 60, true);
  }
  SECTION("in the middle of training") {
    cause = "out of patience";
    options.progress = [&](const sca::Progress& progress) {
      if (rank == 1 && progress.evaluations > 4) throw sca::Error(cause);
      return true;
    };
  }
  CHECK_ERROR(sca::mpi::train(model, items, own, MPI_COMM_WORLD, options),
              rank == 1 ? cause : "another rank");
  CHECK(inputs::largest_gap(scores(), before) == 0);
}

TEST_CASE_METHOD(Spread, "one rank can cancel both") {
  const auto progress = [&](const sca::Progress&) { return rank == 0; };
  const auto report =
      sca::mpi::train(model, items, share(), MPI_COMM_WORLD, {.progress = progress});
  CHECK(report.stop == sca::StopReason::cancelled);
  CHECK(report.history.size() == 3);
}

TEST_CASE_METHOD(Spread, "a failure of MPI, and threads that it does not allow, are reported") {
  if (sca::detail::thread_count(2) > 1) {
    CHECK_ERROR(sca::mpi::train(model, items, share(), MPI_COMM_WORLD, {.threads = 2}),
                "MPI_THREAD_FUNNELED");
  }
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_ERROR(sca::mpi::train(model, items, share(), MPI_COMM_NULL), "MPI failed");
}

TEST_CASE_METHOD(Spread, "ranks with different items are refused") {
  if (rank == 1) items.row(0).swap(items.row(1));
  CHECK_ERROR(sca::mpi::train(model, items, share(), MPI_COMM_WORLD), "the same model");
}
