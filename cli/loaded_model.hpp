#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sca/io/model_notes.hpp"
#include "sca/tasks/analysis.hpp"
#include "sca/tasks/classifier.hpp"
#include "sca/tasks/search.hpp"

namespace sca::cli {

/// A saved model of any type. The commands see only this, so they are compiled once.
class LoadedModel {
 public:
  using Edges = std::vector<Edge>;
  using Hits = std::vector<std::vector<Hit>>;

  static std::unique_ptr<LoadedModel> load(const std::string& path, int threads);
  virtual ~LoadedModel() = default;

  virtual Eigen::VectorXd log_odds(const ItemView& items, const Edges& edges) const = 0;
  virtual Eigen::MatrixXd signatures(const ItemView& items, const Edges& edges) const = 0;
  virtual Eigen::VectorXd shares(const ItemView& items, const Pairs& pairs) const = 0;
  virtual std::vector<std::vector<FeatureImportance>> top_features(const ItemView& items,
                                                                   Index count) const = 0;
  virtual std::vector<Prediction> classify(const ItemView& items, const Labels& labels,
                                           const ItemView& queries) const = 0;
  /// With null `queries`, each item's own neighbours.
  virtual Hits search(const ItemView& items, const ItemView* queries,
                      const SearchOptions& options) const = 0;
  /// The columns of one component's L for some of the features.
  virtual Eigen::MatrixXd factor(Index component, const std::vector<Index>& columns) const = 0;

  io::ModelNotes notes;
  Index features = 0;
  Index rank = 0;
  std::vector<double> reliabilities;  ///< One a component.
  TfIdf tfidf;
  bool diagonal = false;
  bool gated = false;
  bool single_precision = false;

  Index components() const { return std::ssize(reliabilities); }
};

inline double probability_of(double log_odds) { return sca::detail::sigmoid(log_odds); }

inline LoadedModel::Edges edges_of(const Pairs& pairs) {
  LoadedModel::Edges edges(pairs.size());
  for (Index i = 0; i < pairs.size(); ++i) edges[i] = {pairs[i].first, pairs[i].second};
  return edges;
}

}  // namespace sca::cli
