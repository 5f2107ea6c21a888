#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "catch.hpp"
#include "random_inputs.hpp"
#include "sca/similarity/diagonal_metric.hpp"
#include "sca/similarity/full_metric.hpp"
#include "sca/training/objective/kernel_likelihood.hpp"
#include "sca/training/objective/packing.hpp"

namespace {
namespace likelihood_test {

using inputs::gap;
using inputs::largest_gap;
using sca::Index;
using sca::Parameters;
using sca::detail::Likelihood;
using sca::detail::Moving;

struct Kernel {
  bool diagonal;
  bool in_float;

  double tolerance() const { return in_float ? 1e-4 : 1e-8; }
};

constexpr std::array<Kernel, 4> kernels{
    {{false, false}, {false, true}, {true, false}, {true, true}}};

/// Labelled pairs and a model, with working coordinates that are the items' own.
struct Problem {
  Kernel kernel;
  oracle::Model model;
  Eigen::MatrixXd items;
  sca::Pairs pairs;
  double whole_row = 0;
  std::optional<sca::Lists> lists;  ///< If set, they replace the pairs.

  Problem(const Kernel& chosen, const inputs::Shape& shape, Index rows = 20, Index count = 53)
      : kernel(chosen) {
    sca::Random random(shape.components + shape.features);
    model = inputs::model(random, shape, kernel.diagonal);
    items = inputs::matrix(random, rows, shape.features, 1, shape.density);
    pairs = inputs::pairs(random, rows - 2, count);
  }

  std::unique_ptr<Likelihood> likelihood(int threads = 1) const {
    if (kernel.diagonal) {
      return kernel.in_float ? make<sca::DiagonalMetric<float>>(threads)
                             : make<sca::DiagonalMetric<double>>(threads);
    }
    return kernel.in_float ? make<sca::FullMetric<float>>(threads)
                           : make<sca::FullMetric<double>>(threads);
  }

  template <class Metric>
  std::unique_ptr<Likelihood> make(int threads) const {
    using Local = sca::LogisticSimilarity<typename Metric::Scalar>;
    sca::detail::Coordinates own(Eigen::VectorXd::Zero(items.cols()),
                                 Eigen::VectorXd::Ones(items.cols()));
    own.whole_row = whole_row;
    return std::make_unique<sca::detail::KernelLikelihood<Metric, Local>>(
        items, own, lists ? sca::detail::Judgements(*lists) : pairs, threads);
  }

  std::vector<oracle::Opinion> opinions(const sca::Pair& pair) const {
    return oracle::opinions(model, items, pair.first, pair.second);
  }

  /// Finite differences of function(model) in the packed parameters.
  Eigen::VectorXd differences(const std::function<double(const oracle::Model&)>& function,
                              const Parameters& at, Moving moving) const {
    oracle::Model moved{at, kernel.diagonal};
    const auto value = [&](const Eigen::VectorXd& x) {
      sca::detail::unpack(x, moving, moved.parameters);
      return function(moved);
    };
    return oracle::finite_differences(value, sca::detail::pack(at, moving));
  }

  Eigen::VectorXd loss_differences(Moving moving, double gross = 16) const {
    return differences(
        [&](const oracle::Model& moved) { return oracle::loss(moved, items, pairs, gross); },
        model.parameters, moving);
  }

  /// The kernel's packed gradient, followed by its loss.
  Eigen::VectorXd gradient_and_loss(int threads = 1) const {
    Parameters gradient = model.parameters;
    const double loss = (*likelihood(threads))(model.parameters, gradient);
    Eigen::VectorXd result = pack_gradient(gradient, model.parameters, Moving::everything);
    result.conservativeResize(result.size() + 1);
    result[result.size() - 1] = loss;
    return result;
  }

  void check_against_oracle() const {
    CAPTURE(kernel.diagonal, kernel.in_float);
    const double loss = oracle::loss(model, items, pairs);
    const Eigen::VectorXd found = gradient_and_loss();
    const Index size = found.size() - 1;
    // Finite differences lose digits in proportion to the loss.
    CHECK(largest_gap(found.head(size), loss_differences(Moving::everything)) <
          kernel.tolerance() + 1e-9 * loss);
    CHECK(gap(found[size], loss) < kernel.tolerance());
  }
};

TEST_CASE("The loss and its gradient agree with the oracle") {
  for (const inputs::Shape& shape : {inputs::Shape{1, 1, 2},
                                     {3, 3, 5, true, true},
                                     {2, 17, 3, false, true},
                                     {17, 1, 2, true},
                                     {3, 2, 20, true, true, 0.15},
                                     {17, 1, 8, false, false, 0.2},
                                     {3, 2, 5, true, true, 1, true},
                                     {1, 2, 20, false, false, 0.15, true}}) {
    CAPTURE(shape.components, shape.rank, shape.features);
    for (const Kernel& kernel : kernels) Problem(kernel, shape).check_against_oracle();
  }
}

TEST_CASE("The loss and its gradient agree with the oracle above a floor") {
  for (const Kernel& kernel : kernels) {
    Problem problem(kernel, {3, 2, 5, true, true});
    problem.model.parameters.calibration.floor = -2;
    problem.check_against_oracle();
  }
}

TEST_CASE("The loss and its gradient agree with the oracle when summed in many parts") {
  for (const Kernel& kernel : kernels) {
    Problem(kernel, {2, 1, 2, true, true}, 150, 4500).check_against_oracle();
  }
}

TEST_CASE("The loss of lists and its gradient agree with the oracle") {
  for (const Kernel& kernel : kernels) {
    CAPTURE(kernel.diagonal, kernel.in_float);
    Problem problem(kernel, {3, 2, 4, true, true, 1, true}, 12, 150);
    // Among so few items, pairs repeat within a list and between lists, with either label.
    sca::Lists& lists = problem.lists.emplace();
    for (Index at = 0, place = 0; at < 150; ++at) {
      const sca::Pair& pair = problem.pairs[at];
      lists.add(pair.first, pair.second, place == 0 || (place > 1 && pair.similar), pair.weight);
      if (++place < 2 + lists.size() % 7 && at < 149) continue;
      lists.end_list();
      place = 0;
    }
    const auto loss = [&](const oracle::Model& at) {
      return oracle::loss(at, problem.items, lists);
    };
    const Eigen::VectorXd found = problem.gradient_and_loss();
    const Index size = found.size() - 1;
    CHECK(gap(found[size], loss(problem.model)) < kernel.tolerance());
    CHECK(largest_gap(found.head(size),
                      problem.differences(loss, problem.model.parameters, Moving::everything)) <
          kernel.tolerance());
  }
}

TEST_CASE("The gradient agrees with the loss where rows are short") {
  Problem problem(kernels[0], {3, 2, 20, true, true, 0.15});
  problem.whole_row = 4;
  const auto likelihood = problem.likelihood();
  const auto loss = [&](const oracle::Model& at) {
    Parameters unused = at.parameters;
    return (*likelihood)(at.parameters, unused);
  };
  const Eigen::VectorXd found = problem.gradient_and_loss();
  CHECK(loss(problem.model) != oracle::loss(problem.model, problem.items, problem.pairs));
  CHECK(largest_gap(found.head(found.size() - 1),
                    problem.differences(loss, problem.model.parameters, Moving::everything)) <
        1e-7);
}

TEST_CASE("Similar pairs that are very far apart keep their loss and gradient") {
  const double farthest = std::numeric_limits<oracle::Real>::max_exponent10 > 4900 ? 1e4 : 400;
  for (const Kernel& kernel : kernels) {
    for (const double distance : {25.0, 100.0, farthest}) {
      CAPTURE(distance);
      Problem problem(kernel, {3, 2, 3, true});
      for (Index j = 0; j < 3; ++j) problem.items(19, j) = problem.items(18, j) + 1;
      oracle::Real nearest = HUGE_VAL;
      for (const auto& opinion : problem.opinions({18, 19}))
        nearest = std::min(nearest, opinion.distance);
      for (Index j = 0; j < 3; ++j) {
        problem.items(19, j) =
            problem.items(18, j) + std::sqrt(distance / static_cast<double>(nearest));
      }
      problem.model.parameters.gate_weights *= 0.01;
      problem.pairs.add(18, 19, true);
      problem.pairs.add(19, 18, false);
      problem.check_against_oracle();
    }
  }
}

TEST_CASE("Equal rows labelled dissimilar have a finite loss, and leave the gradient alone") {
  for (const Kernel& kernel : kernels) {
    for (const double density : {1.0, 0.2}) {
      CAPTURE(kernel.diagonal, kernel.in_float, density);
      Problem problem(kernel, {7, 2, 12, false, false, density});
      Parameters& parameters = problem.model.parameters;
      parameters.reliabilities.setOnes();
      sca::Random random(1);
      for (Index row = 0; row < 18; ++row) problem.items(row, row % 12) = 1 + random.uniform();
      for (Index j = 0; j < 12; ++j) problem.items(18, j) = problem.items(0, j);
      problem.pairs.add(0, 18, false);
      problem.pairs.add(3, 3, false);
      const Eigen::VectorXd expected = problem.loss_differences(Moving::metrics);

      const auto likelihood = problem.likelihood();
      Parameters gradient = parameters;
      CHECK(gap((*likelihood)(parameters, gradient),
                oracle::loss(problem.model, problem.items, problem.pairs)) < kernel.tolerance());
      CHECK(largest_gap(pack_gradient(gradient, parameters, Moving::metrics), expected) <
            kernel.tolerance());
      // The M-step starts along the gradient of the exact loss.
      CHECK(std::isfinite((*likelihood->expect(parameters).expected_loss)(parameters, gradient)));
      CHECK(largest_gap(pack_gradient(gradient, parameters, Moving::metrics),
                        problem.loss_differences(Moving::metrics, 1e4)) < kernel.tolerance());
    }
  }
}

TEST_CASE("The E-step and the M-step's objective agree with enumeration") {
  for (const Kernel& kernel : kernels) {
    CAPTURE(kernel.diagonal, kernel.in_float);
    Problem problem(kernel, {4, 3, 4});
    problem.items.row(0) *= 6;
    std::vector<oracle::Posterior> posteriors;
    for (const sca::Pair& pair : problem.pairs) {
      posteriors.push_back(oracle::enumerate(problem.opinions(pair), pair.similar));
    }
    const auto posterior = [&](const sca::Pair& pair) -> const oracle::Posterior& {
      return posteriors[&pair - &problem.pairs[0]];
    };
    const auto mean = [&](const auto& term) { return oracle::mean(problem.pairs, term); };

    const auto likelihood = problem.likelihood();
    const sca::detail::Expectation expectation = likelihood->expect(problem.model.parameters);
    const double loss =
        mean([&](const sca::Pair& pair) { return -std::log(posterior(pair).evidence); });
    CHECK(gap(expectation.loss, loss) < kernel.tolerance());
    for (Index k = 0; k < 4; ++k) {
      const double heard = mean([&](const sca::Pair& pair) { return posterior(pair).heard[k]; });
      const double on = mean([&](const sca::Pair& pair) { return posterior(pair).on[k]; });
      CHECK(gap(expectation.reliabilities[k] * (1 - sca::probability_floor), heard / on) <
            kernel.tolerance());
    }
    oracle::Model moved = problem.model;
    moved.parameters.reliabilities = expectation.reliabilities;
    CHECK(oracle::loss(moved, problem.items, problem.pairs) < loss);

    const auto expected_loss = [&](const oracle::Model& model) {
      return mean([&](const sca::Pair& pair) {
        const auto opinions = oracle::opinions(model, problem.items, pair.first, pair.second);
        oracle::Real sum = 0;
        for (Index k = 0; k < 4; ++k) {
          const oracle::Real on = posterior(pair).on[k];
          sum -= on * std::log(opinions[k].probability) +
                 (1 - on) * std::log1p(-opinions[k].probability);
        }
        return sum;
      });
    };
    Parameters& at = moved.parameters;
    at.factors *= 1.3;
    at.biases *= -0.5;
    Parameters gradient = at;
    CHECK(gap((*expectation.expected_loss)(at, gradient), expected_loss(moved)) <
          kernel.tolerance());
    CHECK(largest_gap(pack_gradient(gradient, at, Moving::metrics),
                      problem.differences(expected_loss, at, Moving::metrics)) <
          kernel.tolerance());
  }
}

TEST_CASE("The gradient in M, times 2 L, is the gradient in L") {
  // L is square, so this settles every cell of the gradient in M.
  const Problem problem(kernels[0], {2, 3, 3});
  const Parameters& parameters = problem.model.parameters;
  const auto likelihood = problem.likelihood();
  const Eigen::MatrixXd by_matrix =
      likelihood->expect(parameters).expected_loss->matrix_gradient(parameters);
  Eigen::MatrixXd by_factor = Eigen::MatrixXd::Zero(6, 3);
  for (Index row = 0; row < 6; ++row) {
    for (Index i = 0; i < 3; ++i) {
      for (Index j = 0; j < 3; ++j) {
        by_factor(row, j) += 2 * parameters.factors(row, i) * by_matrix(row / 3 * 3 + i, j);
      }
    }
  }
  const Eigen::VectorXd expected = problem.loss_differences(Moving::metrics, 1e4);
  for (Index i = 0; i < by_factor.size(); ++i) CHECK(gap(by_factor(i), expected[i]) < 1e-8);
}

TEST_CASE("The summaries of a likelihood agree with the oracle") {
  const Problem problem(kernels[0], {2, 3, 4, true, true});
  const Parameters& parameters = problem.model.parameters;
  const sca::Pairs& pairs = problem.pairs;
  const auto likelihood = problem.likelihood();
  const Eigen::VectorXd distances = likelihood->median_distances(parameters);
  const Eigen::VectorXd shares = likelihood->own_shares(parameters);
  for (Index k = 0; k < 2; ++k) {
    const auto nearer = [&](const sca::Pair& pair) {
      return problem.opinions(pair)[k].distance < distances[k];
    };
    const auto squared_share = [&](const sca::Pair& pair) {
      const auto both = problem.opinions(pair);
      const oracle::Real total = both[0].fires() + both[1].fires();
      return pair.similar ? both[k].fires() * both[k].fires() / (total * total) : 0;
    };
    CHECK(std::abs(std::ranges::count_if(pairs, nearer) - pairs.size() / 2) <= 3);
    CHECK(gap(shares[k], oracle::mean(pairs, squared_share) / pairs.base_rate()) < 1e-10);
  }

  const Eigen::VectorXd scores = likelihood->log_odds(parameters);
  for (Index i = 0; i < pairs.size(); ++i) {
    CHECK(gap(scores[i], oracle::log_odds(problem.model, problem.items, pairs[i].first,
                                          pairs[i].second)) < 1e-10);
  }

  Eigen::MatrixXd agreement = Eigen::MatrixXd::Zero(4, 4);
  for (const sca::Pair& pair : pairs) {
    const double weight = (pair.similar ? pair.weight : -pair.weight) / pairs.weight(pair.similar);
    for (Index cell = 0; cell < 16; ++cell) {
      const double term =
          weight * problem.items(pair.first, cell / 4) * problem.items(pair.second, cell % 4);
      agreement(cell / 4, cell % 4) += term;
      agreement(cell % 4, cell / 4) += term;
    }
  }
  CHECK(largest_gap(likelihood->agreement(Eigen::MatrixXd::Identity(4, 4)), agreement) < 1e-12);
}

TEST_CASE("A weight of 2 is the pair listed twice, in either order, and 0 is the pair left out") {
  for (const Kernel& kernel : kernels) {
    Problem weighted(kernel, {3, 2, 4, true, true});
    Problem repeated = weighted;
    weighted.pairs.add(2, 19, true, 2);
    weighted.pairs.add(4, 18, false, 0);
    repeated.pairs.add(2, 19, true);
    repeated.pairs.add(19, 2, true);
    repeated.pairs.add(1, 5, false, 2);
    weighted.pairs.add(1, 5, false);
    weighted.pairs.add(1, 5, false);
    CHECK(largest_gap(weighted.gradient_and_loss(), repeated.gradient_and_loss()) <
          (kernel.in_float ? 1e-6 : 1e-14));
  }
}

TEST_CASE("A likelihood has the same bits on 1 and 2 threads") {
  for (const Kernel& kernel : kernels) {
    for (const double density : {1.0, 0.2}) {
      CAPTURE(kernel.diagonal, kernel.in_float, density);
      const Problem gated(kernel, {3, 5, 10, true, true, density}, 300, 9001);
      CHECK(largest_gap(gated.gradient_and_loss(1), gated.gradient_and_loss(2)) == 0);

      const Problem plain(kernel, {3, 5, 10, false, false, density}, 300, 9001);
      const auto one_round = [&](int threads) {
        const auto likelihood = plain.likelihood(threads);
        Parameters result = plain.model.parameters;
        const sca::detail::Expectation expectation = likelihood->expect(plain.model.parameters);
        result.reliabilities = expectation.reliabilities;
        (*expectation.expected_loss)(plain.model.parameters, result);
        return flatten(result, Moving::everything);
      };
      CHECK(largest_gap(one_round(1), one_round(2)) == 0);
    }
  }
}

TEST_CASE("Unpacking undoes packing, and any vector unpacks within the limits") {
  Parameters parameters = Problem(kernels[0], {3, 2, 4, true, true}).model.parameters;
  parameters.biases[0] = sca::bias_limit;
  parameters.reliabilities[0] = 1;
  parameters.reliabilities[1] = 0;
  const Eigen::VectorXd expected = flatten(parameters, Moving::everything);
  for (const Moving moving : {Moving::metrics, Moving::everything}) {
    Parameters other = parameters;
    Eigen::VectorXd x = pack(parameters, moving);
    CHECK(x.size() == (moving == Moving::metrics ? 24 + 3 : 24 + 3 + 3 + 12 + 3 + 2));
    x.setConstant(-500);
    unpack(x, moving, other);
    CHECK(other.biases[1] >= -sca::bias_limit);
    CHECK(other.reliabilities[2] >= 0);
    CHECK(other.calibration.slope > 0);
    unpack(pack(parameters, moving), moving, other);
    CHECK(largest_gap(flatten(other, Moving::everything), expected) < 1e-11);
  }
}

}  // namespace likelihood_test
}  // namespace
