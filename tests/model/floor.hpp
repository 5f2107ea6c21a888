#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "sca/sca.hpp"

/// Sets the default against the two distances that need no training.
namespace floors {

using sca::Index;

struct Examples {
  Eigen::MatrixXd items;
  std::vector<int> classes;
};

/// Classes around normal centres, and ways to make them awkward.
struct Design {
  std::string name{};
  int classes = 3;
  Index items = 300;  ///< To train on.
  Index features = 10;
  double spread = 1;     ///< Of a class, where that of the centres is 1.
  Index noise = 0;       ///< More columns, which say nothing.
  bool heavy = false;    ///< Noise with the tails of Student's t on two degrees of freedom.
  double imbalance = 0;  ///< The share of the items that the first class takes beyond its own.
  bool units = false;    ///< Each column is in a unit of its own.
  bool lengths = false;  ///< Each row is stretched by chance.
  Index words = 0;       ///< If set, a row counts this many words, drawn by its weights.
  bool unseen = false;   ///< The test has other classes.
  Index pairs = 0;       ///< If set, the evidence is this many pairs, and not labels.
};

class World {
 public:
  World(Design design, std::uint64_t seed) : design_(std::move(design)), random_(seed) {
    const Index width = design_.features + design_.noise;
    units_ = (design_.units ? 3.0 : 0.0) * random_.normal(width, 1);
    new_classes();
  }

  void new_classes() {
    centres_ = random_.normal(design_.classes, design_.features + design_.noise);
    centres_.rightCols(design_.noise).setZero();
  }

  Examples draw(Index count) {
    Examples result{Eigen::MatrixXd(count, centres_.cols()), {}};
    for (Index i = 0; i < count; ++i) {
      const int label = random_.uniform() < design_.imbalance ? 0 : int(i % design_.classes);
      const double length = design_.lengths ? std::exp(random_.normal()) : 1;
      std::vector<double> row(centres_.cols());
      for (Index j = 0; j < centres_.cols(); ++j) {
        const double tail = design_.heavy ? std::sqrt(-std::log(1 - random_.uniform())) : 1;
        row[j] = centres_(label, j) + design_.spread * random_.normal() / tail;
      }
      if (design_.words > 0) row = count_words(row);
      for (Index j = 0; j < centres_.cols(); ++j)
        result.items(i, j) = row[j] * length * std::exp(units_[j]);
      result.classes.push_back(label);
    }
    return result;
  }

 private:
  /// Some words are far more common than others, as in any language.
  std::vector<double> count_words(std::vector<double> weights) {
    double total = 0;
    for (std::size_t j = 0; j < weights.size(); ++j) {
      weights[j] = total += std::exp(weights[j]) / static_cast<double>(j + 10);
    }
    std::vector<double> counts(weights.size());
    for (Index word = 0; word < design_.words; ++word) {
      ++counts[std::ranges::lower_bound(weights, total * random_.uniform()) - weights.begin()];
    }
    return counts;
  }

  Design design_;
  sca::Random random_;
  Eigen::VectorXd units_;
  Eigen::MatrixXd centres_;
};

/// Shares of the test that each method gets right.
struct Outcome {
  double model = 0;
  double euclidean = 0;
  double cosine = 0;
  double error = 0;  ///< The standard error of the model's lead over the better of the two.

  double lead() const { return model - std::max(euclidean, cosine); }
  bool clearly_behind() const { return lead() < -std::max(2 * error, 0.01); }
};

/// From labels, each query must get the class of its nearest known item, or for the model that of
/// its Classifier. From pairs, it must put a known item of its own class above one of another.
inline Outcome compare(const sca::SCAModel<>& model, const Examples& known, const Examples& queries,
                       bool from_pairs) {
  const Eigen::MatrixXd& items = known.items;
  const Eigen::RowVectorXd mean = items.colwise().mean();
  const Eigen::RowVectorXd spread = (items.rowwise() - mean).colwise().norm();
  const Eigen::VectorXd weights =
      (spread.array() > 1e-20).select(spread.cwiseAbs2().cwiseInverse(), 0).transpose();
  const Eigen::VectorXd squares = items.cwiseAbs2() * weights;
  const Eigen::VectorXd lengths = items.rowwise().norm().cwiseMax(1e-300);
  const auto predictions =
      sca::Classifier(model, items, sca::Labels(known.classes)).predict(queries.items);
  const sca::RowMatrix<float> log_odds =
      from_pairs ? model.log_odds_matrix(queries.items, items) : sca::RowMatrix<float>();

  Eigen::MatrixXd right(queries.items.rows(), 3);
  for (Index q = 0; q < right.rows(); ++q) {
    const auto merit = [&](const Eigen::VectorXd& scores) {
      sca::Pairs pairs;
      for (const int label : known.classes) pairs.add(0, 0, label == queries.classes[q]);
      if (from_pairs) return pairs.has_both_labels() ? sca::Evaluation(scores, pairs).auc() : 0.5;
      Index nearest = 0;
      scores.maxCoeff(&nearest);
      return static_cast<double>(pairs[nearest].similar);
    };
    const Eigen::VectorXd query = queries.items.row(q);
    right(q, 0) = from_pairs ? merit(log_odds.row(q).cast<double>())
                             : predictions[q].label == std::to_string(queries.classes[q]);
    right(q, 1) = merit(2 * items * query.cwiseProduct(weights) - squares);
    right(q, 2) = merit((items * query).cwiseQuotient(lengths));
  }
  const Eigen::RowVectorXd means = right.colwise().mean();
  const Eigen::ArrayXd leads = right.col(0) - right.col(means[1] > means[2] ? 1 : 2);
  return {means[0], means[1], means[2],
          std::sqrt((leads - leads.mean()).square().sum()) / static_cast<double>(leads.size())};
}

inline sca::SCAModel<> fit(const Examples& training, Index pairs, std::uint64_t seed) {
  const sca::Labels labels(training.classes);
  sca::SCAModel<> model;
  if (pairs > 0) {
    model.fit(training.items, labels.tags().sample(pairs, seed).pairs, {.seed = seed});
  } else {
    model.fit(training.items, labels, {.seed = seed});
  }
  return model;
}

inline Outcome run(const Design& design, Index queries, std::uint64_t seed) {
  World world(design, seed);
  Examples known = world.draw(design.items);
  const sca::SCAModel<> model = fit(known, design.pairs, seed);
  if (design.unseen) {
    world.new_classes();
    known = world.draw(design.items);
  }
  return compare(model, known, world.draw(queries), design.pairs > 0);
}

}  // namespace floors
