#pragma once

#include <numeric>
#include <utility>
#include <variant>
#include <vector>

#include "sca/any_model.hpp"
#include "sca/explain/explainer.hpp"
#include "sca/tasks/analysis.hpp"
#include "sca/tasks/measures.hpp"
#include "sca/tasks/runtime_tasks.hpp"
#include "sca/tasks/transform.hpp"

namespace sca {

/// A model of any built-in type, chosen at run time. Programs and bindings use it, so that their
/// own code is compiled once. Each member does what the function or class of that name does.
class RuntimeModel {
 public:
  using Edges = std::vector<Edge>;
  using Hits = SearchHits;

  /// It takes any of AnyModel's types too, fitted or not.
  explicit RuntimeModel(AnyModel model = {}, int threads = 0)
      : model_(std::move(model)), threads_(threads) {}

  /// What io::save_model takes, and io::load_model gives.
  const AnyModel& any() const { return model_; }

  int threads() const { return threads_; }
  Encoder encoder() const {
    return visit<Encoder>([](const auto& model) { return model.encoder(); });
  }

  template <Supervision Source>
  FitReport fit(const ItemView& items, const Source& source, const FitOptions& options = {}) {
    return std::visit([&](auto& model) { return model.fit(items, source, options); }, model_);
  }

  struct Shape {
    Index features = 0;
    Index rank = 0;                       ///< The most rows of any factor, or 0 if diagonal.
    std::vector<double> reliabilities{};  ///< One a component.
    bool gated = false;
    bool single_precision = false;
    Encoder::Kind encoder = Encoder::Kind::none;
    double threshold = 0;

    Index components() const { return std::ssize(reliabilities); }
  };

  Shape shape() const;

  template <PairList List>
  Eigen::VectorXd log_odds(const ItemView& items, const List& pairs) const {
    return log_odds(items, edges_of(pairs));
  }
  Eigen::VectorXd log_odds(const ItemView& items, const Edges& edges) const;

  template <PairList List>
  Eigen::MatrixXd signatures(const ItemView& items, const List& pairs) const {
    return signatures(items, edges_of(pairs));
  }
  Eigen::MatrixXd signatures(const ItemView& items, const Edges& edges) const;

  RuntimeClassifier classifier(const ItemView& items, const Labels& labels,
                               std::optional<int> matches = {}) const;

  std::vector<Prediction> classify(const ItemView& items, const Labels& labels,
                                   const ItemView& queries) const {
    return classifier(items, labels).predict(queries);
  }

  RuntimeIndex search_index(const ItemView& items) const;

  Hits search(const ItemView& items, const ItemView& queries, const SearchOptions& options) const {
    return search_index(items).search(queries, options);
  }

  /// The hits of every item among the others.
  Hits neighbors(const ItemView& items, const SearchOptions& options) const {
    std::vector<Index> rows(items.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return search_index(items).neighbors(rows, options);
  }

  RowMatrix<double> transform(const ItemView& items, Index component) const;

  /// The map that transform() applies to encoded items, for each component.
  std::vector<detail::Embedding> embeddings() const;

  Retrieval measure_retrieval(const ItemView& items, const Labels& labels) const;

  /// It gives reasons and sentences.
  Explainer explainer(const ItemView& items, const std::vector<std::string>& names = {},
                      const Eigen::MatrixXd& usual = {}) const;

  RuntimeModel plain_model(const ItemView& items) const;

 private:
  template <class Result>
  Result visit(const auto& call) const {
    return std::visit<Result>(call, model_);
  }

  template <PairList List>
  static Edges edges_of(const List& pairs) {
    Edges edges(pairs.size());
    for (Index i = 0; i < std::ssize(edges); ++i) {
      edges[i] = detail::edge_of(pairs[i].first, pairs[i].second);
    }
    return edges;
  }

  AnyModel model_;
  int threads_;
};

}  // namespace sca

#ifndef SCA_PRECOMPILED
#include "sca/runtime/members.hpp"
#endif
