#pragma once

#include <cmath>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

#include "recommenders.hpp"
#include "relational_ring.hpp"

// The untuned methods against factorizations that are tuned on a grid.
namespace protocols {

struct Problem {
  Data train, test;
};

/// Tries each of the `grid` on a tenth of the training cells, and refits the best on all of them.
inline Model tuned(const Data& train, const std::vector<ModelOptions>& grid, double& seconds) {
  FitOptions options{.threads = 1};
  const Schema& schema = train.schema();
  sca::Random random(0);
  for (int r = 0; r < schema.relation_names().size(); ++r) {
    const Relation& relation = schema.relations()[r];
    if (relation.unlisted == Unlisted::zero) continue;
    const std::string& name = schema.relation_names()[r];
    const int a = relation.types[0], b = relation.types[1];
    options.validation.add_relation(name, {schema.type_names()[a], schema.type_names()[b]},
                                    relation);
    const Cells& cells = train.cells()[r];
    for (Index e = 0; e < cells.size(); ++e) {
      if (random.below(10) > 0) continue;
      options.validation.add(name, {schema.ids(a)[cells[e][0]], schema.ids(b)[cells[e][1]]},
                             cells.values[e]);
    }
  }
  FitReport best{.validation_loss = std::numeric_limits<double>::infinity()};
  for (const ModelOptions& point : grid) {
    const FitReport report = Model(point).fit(train, options);
    seconds += report.seconds;
    if (report.validation_loss < best.validation_loss) best = report;
  }
  Model model(best.chosen);
  const int iterations = best.candidates.at(0).iterations;
  seconds +=
      model.fit(train, {.threads = 1, .holdout = false, .max_iterations = iterations}).seconds;
  return model;
}

/// Each of the ranks and private ranks, with 13 ridges from 0.5 to 32.
inline std::vector<ModelOptions> grid(Method method, const std::vector<int>& ranks,
                                      const std::vector<int>& private_ranks) {
  std::vector<ModelOptions> points;
  for (const int rank : ranks) {
    for (const int own : private_ranks) {
      for (int k = -2; k <= 10; ++k) {
        points.push_back({rank, own, method, Core::identity, std::pow(2, k / 2.0)});
      }
    }
  }
  return points;
}

/// Prints the means of a fit's loss, cover by 90% intervals and seconds, over the problems.
inline void print_fits(const char* name, const std::vector<Problem>& problems,
                       const std::vector<ModelOptions>& points) {
  double loss = 0, cover = 0, seconds = 0, found = 0, recovered = 0;
  for (const auto& [train, test] : problems) {
    Model model(points[0]);
    if (points.size() > 1) {
      model = tuned(train, points, seconds);
    } else {
      const FitReport report = model.fit(train, {.threads = 1});
      seconds += report.seconds;
      found += static_cast<double>(report.factors.size());
      recovered += Ring::recovered(report);
    }
    const std::vector<Prediction> predictions = model.predict(test);
    loss += mean_loss(test, predictions);
    cover += coverage(test, predictions);
  }
  const auto count = static_cast<double>(problems.size());
  std::printf("| %s | %zu | %.4f | %.3f | %.3f | %.1f | %.1f |\n", name, points.size(),
              loss / count, cover / count, seconds / count, found / count, recovered / count);
}

inline void print_untuned(const std::vector<Problem>& problems) {
  const Loss loss = problems[0].train.schema().relations()[0].loss;
  std::puts("| Method | Settings tried | Loss | Cover | Seconds | Factors | Of the ring's |");
  print_fits("vb", problems, {{.method = Method::vb}});
  if (loss != Loss::poisson) print_fits("gibbs", problems, {{.method = Method::gibbs}});
  print_fits(
      "MAP, ridge searched", problems,
      {{.method = loss == Loss::gaussian ? Method::als : Method::lbfgs, .core = Core::identity}});
}

/// Five draws of the ring, with types of `fewest` to `most` entities.
inline void print_ring(Loss loss, Index fewest, Index most) {
  std::vector<Problem> problems;
  double truth = 0;
  for (int seed = 0; seed < 5; ++seed) {
    const Ring ring(loss, fewest, most, seed);
    problems.push_back({ring.train, ring.test});
    truth += ring.true_loss / 5;
  }
  print_untuned(problems);
  std::printf("| The true scores | | %.4f |\n", truth);
  const Method method = loss == Loss::gaussian ? Method::als : Method::lbfgs;
  print_fits("Plain CMF, on a grid", problems, grid(method, {5, 10, 15, 20}, {0}));
  if (loss != Loss::gaussian) return;
  print_fits("With private ranks", problems, grid(method, {3, 5, 10, 15}, {0, 1, 2, 3}));
}

/// Five splits of FilmTrust.
inline void print_ratings(const Path& folder) {
  std::vector<Problem> problems;
  for (int seed = 0; seed < 5; ++seed) {
    const Split split(folder / "ratings.txt", {}, seed);
    problems.push_back({split.train, split.test});
  }
  print_untuned(problems);
  print_fits("als, on a grid", problems, grid(Method::als, {4, 8, 16, 32, 64}, {0}));
  for (Problem& problem : problems) {
    sca::io::read_relation(folder / "trust.txt", problem.train, "trust", {"user", "user"});
  }
  print_fits("The default, with trust", problems, {{}});
  print_fits("als on a grid, with trust", problems, grid(Method::als, {8, 32}, {0}));
}

/// Three draws of a noisy array of rank 10, whose entities have skewed numbers of cells.
inline void print_generated(int arity, Index side, Index cells) {
  std::vector<Problem> problems(3);
  Ids types{"a", "b", "c", "d"};
  types.resize(arity);
  sca::Random random(0);
  for (auto& [train, test] : problems) {
    const Eigen::MatrixXd rows = random.normal(10, arity * side);
    for (Data* part : {&train, &test}) part->add_relation("y", types);
    for (Index e = 0; e < cells + cells / 10; ++e) {
      Eigen::ArrayXd product = Eigen::ArrayXd::LinSpaced(10, 1, 10).rsqrt();
      std::vector<std::string> ids;
      for (int mode = 0; mode < arity; ++mode) {
        const auto i =
            static_cast<Index>(static_cast<double>(side) * std::pow(random.uniform(), 2));
        product *= rows.col(mode * side + i).array();
        ids.push_back(std::to_string(i));
      }
      (e < cells ? train : test)
          .add("y", {ids.begin(), ids.end()}, product.sum() + random.normal());
    }
  }
  print_untuned(problems);
}

}  // namespace protocols
