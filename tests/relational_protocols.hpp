#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sca/io/relations.hpp"
#include "sca/relational.hpp"

// How accuracy on a knowledge graph is measured, for the tests and the benchmarks alike.
namespace protocols {

using namespace sca::relational;
using sca::Index;
using Path = std::filesystem::path;

/// Every known cell of a folder's triples.tsv, dealt at random into ten folds.
class Folds {
 public:
  static constexpr int count = 10;

  explicit Folds(const Path& folder) {
    sca::io::read_triples(folder / "triples.tsv", links_);
    const Schema& schema = links_.schema();
    entities_ = schema.ids(0).size();
    values_.resize(entities_ * entities_ * schema.relation_names().size());
    mark(links_, 1);
    if (exists(folder / "missing.tsv")) {
      Data missing;
      sca::io::read_triples(folder / "missing.tsv", missing);
      mark(missing, unknown);
    }
    sca::Random random(0);
    folds_.resize(values_.size(), unknown);
    Index dealt = 0;
    for (const Index cell : random.permutation(std::ssize(values_))) {
      if (values_[cell] != unknown) folds_[cell] = static_cast<int>(dealt++ % count);
    }
  }

  /// The fold's cells are held out if `masked`, and otherwise read as zeros.
  Data training(int fold, Loss loss, bool masked) const {
    Data data = empty(loss);
    for (Index cell = 0; cell < std::ssize(values_); ++cell) {
      if (folds_[cell] == unknown || (masked && folds_[cell] == fold)) {
        add(data, cell, 0);
      } else if (values_[cell] == 1 && folds_[cell] != fold) {
        add(data, cell, 1);
      }
    }
    return data;
  }

  /// With `normalized`, each pair of entities has its predictions scaled to unit length.
  sca::Evaluation test(int fold, const Model& model, bool normalized = false) const {
    Data all = empty(Loss::gaussian);
    for (Index cell = 0; cell < std::ssize(values_); ++cell) add(all, cell, 1);
    const std::vector<Prediction> predictions = model.predict(all);
    const Index pairs = entities_ * entities_;
    std::vector<double> squares(pairs, 1e-300), scores;
    for (Index cell = 0; cell < std::ssize(values_); ++cell) {
      squares[cell % pairs] += predictions[cell].value * predictions[cell].value;
    }
    sca::Pairs labels;
    for (Index cell = 0; cell < std::ssize(values_); ++cell) {
      if (folds_[cell] != fold) continue;
      labels.add(0, 0, values_[cell] == 1);
      const Prediction& found = predictions[cell];
      scores.push_back(normalized ? found.value / std::sqrt(squares[cell % pairs]) : found.score);
    }
    return {Eigen::Map<const Eigen::VectorXd>(scores.data(), std::ssize(scores)), labels};
  }

 private:
  static constexpr int unknown = -1;

  void mark(const Data& data, int value) {
    const std::vector<Cells> cells = detail::aligned(data, links_.schema());
    for (Index r = 0; r < std::ssize(cells); ++r) {
      for (Index e = 0; e < cells[r].size(); ++e) {
        values_[(r * entities_ + cells[r][e][0]) * entities_ + cells[r][e][1]] = value;
      }
    }
  }

  Data empty(Loss loss) const {
    Data data;
    for (const std::string& name : links_.schema().relation_names()) {
      data.add_relation(name, {"entity", "entity"}, {loss, Unlisted::zero});
    }
    for (const std::string& id : links_.schema().ids(0)) data.add_entity("entity", id);
    return data;
  }

  void add(Data& data, Index cell, double weight) const {
    const Names& ids = links_.schema().ids(0);
    data.add(links_.schema().relation_names()[cell / entities_ / entities_],
             {ids[cell / entities_ % entities_], ids[cell % entities_]}, 1, weight);
  }

  Data links_;
  Index entities_;
  std::vector<int> values_, folds_;
};

/// The area under the precision-recall curve, by trapezoids.
inline double trapezoid_area(const sca::Evaluation& evaluation) {
  const std::vector<sca::Threshold> curve = evaluation.thresholds();
  double area = 0;
  for (std::size_t k = 1; k < curve.size(); ++k) {
    area += (curve[k].recall - curve[k - 1].recall) * (curve[k].precision + curve[k - 1].precision);
  }
  return area / 2;
}

/// A folder's train.txt, valid.txt and test.txt.
struct StandardSplit {
  Data train, test;
  Data known;  ///< The first two.

  explicit StandardSplit(const Path& folder) {
    const Path plain = folder / "train.txt";
    sca::io::read_triples(exists(plain) ? plain : folder / "train.txt.gz", train);
    sca::io::read_triples(folder / "valid.txt", known = train);
    sca::io::read_triples(folder / "test.txt", test);
  }

  /// Filtered by all three files.
  Ranks rank(const Model& model) const {
    Ranker ranker(model, known);
    ranker.add(test);
    return ranker.rank(test, 1);
  }

  /// Each test triple, beside the ten false tails that the model likes best for it.
  sca::Evaluation among_hardest_rivals(const Model& model) const {
    Ranker ranker(model, known);
    ranker.add(test);
    sca::Pairs labels;
    std::vector<double> log_odds;
    const auto add = [&](const Prediction& found, bool label) {
      labels.add(0, 0, label);
      const double chance = std::clamp(found.value, 1e-12, 1 - 1e-12);
      log_odds.push_back(std::log(chance / (1 - chance)));
    };
    for (const Prediction& found : model.predict(test)) add(found, true);
    for (int r = 0; r < test.schema().relation_names().size(); ++r) {
      std::vector<OpenIds> queries(test.cells()[r].size());
      for (Index e = 0; e < std::ssize(queries); ++e)
        queries[e] = {detail::ids_of(test, r, e)[0], open_id};
      for (const auto& top :
           ranker.top_of_each(test.schema().relation_names()[r], queries, 10, 1)) {
        for (const Completion& rival : top) add(rival, false);
      }
    }
    return {Eigen::Map<const Eigen::VectorXd>(log_odds.data(), std::ssize(log_odds)), labels};
  }
};

}  // namespace protocols
