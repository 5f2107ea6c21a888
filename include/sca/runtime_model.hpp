#pragma once

#include <algorithm>
#include <concepts>
#include <numeric>
#include <utility>
#include <variant>
#include <vector>

#include "sca/any_model.hpp"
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

  Shape shape() const {
    return visit<Shape>([]<class MetricType>(const SCAModel<MetricType>& model) {
      Shape result{.features = model.features(),
                   .gated = model.gated(),
                   .single_precision = std::same_as<typename MetricType::Scalar, float>,
                   .encoder = model.encoder().kind(),
                   .threshold = model.threshold()};
      for (const auto& component : model.components()) {
        const Index rank = MetricType::has_rank ? component.metric().factor().rows() : 0;
        result.rank = std::max(result.rank, rank);
        result.reliabilities.push_back(component.reliability());
      }
      return result;
    });
  }

  template <PairList List>
  Eigen::VectorXd log_odds(const ItemView& items, const List& pairs) const {
    const Edges edges = edges_of(pairs);
    return visit<Eigen::VectorXd>([&](const auto& model) -> Eigen::VectorXd {
      return model.log_odds(items, edges, threads_).template cast<double>();
    });
  }

  template <PairList List>
  Eigen::MatrixXd signatures(const ItemView& items, const List& pairs) const {
    const Edges edges = edges_of(pairs);
    return visit<Eigen::MatrixXd>(
        [&](const auto& model) { return sca::signatures(model, items, edges, threads_); });
  }

  Eigen::VectorXd component_shares(const ItemView& items, const Pairs& pairs) const {
    return visit<Eigen::VectorXd>(
        [&](const auto& model) { return sca::component_shares(model, items, pairs, threads_); });
  }

  std::vector<std::vector<FeatureImportance>> top_features(const ItemView& items,
                                                           Index count) const {
    return visit<std::vector<std::vector<FeatureImportance>>>(
        [&](const auto& model) { return sca::top_features(model, items, count); });
  }

  /// One component's M among some of the features.
  Eigen::MatrixXd matrix(Index component, const std::vector<Index>& features) const {
    return visit<Eigen::MatrixXd>([&]<class MetricType>(const SCAModel<MetricType>& model) {
      const auto& part = model.component(component);
      const auto& factor = part.metric().factor();
      Eigen::MatrixXd result = Eigen::MatrixXd::Zero(std::ssize(features), std::ssize(features));
      for (Index i = 0; i < result.rows(); ++i) {
        for (Index j = 0; MetricType::has_rank && j < result.cols(); ++j) {
          result(i, j) = factor.col(features[i]).dot(factor.col(features[j]));
        }
        result(i, i) = part.weight_of(features[i]);
      }
      return result;
    });
  }

  RuntimeClassifier classifier(const ItemView& items, const Labels& labels,
                               std::optional<int> matches = {}) const {
    return visit<RuntimeClassifier>([&](const auto& model) {
      return RuntimeClassifier(Classifier(model, items, labels, matches, threads_));
    });
  }

  std::vector<Prediction> classify(const ItemView& items, const Labels& labels,
                                   const ItemView& queries) const {
    return classifier(items, labels).predict(queries);
  }

  RuntimeIndex search_index(const ItemView& items) const {
    return visit<RuntimeIndex>(
        [&](const auto& model) { return RuntimeIndex(SearchIndex(model, items, threads_)); });
  }

  Hits search(const ItemView& items, const ItemView& queries, const SearchOptions& options) const {
    return search_index(items).search(queries, options);
  }

  /// The hits of every item among the others.
  Hits neighbors(const ItemView& items, const SearchOptions& options) const {
    std::vector<Index> rows(items.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return search_index(items).neighbors(rows, options);
  }

  RowMatrix<double> transform(const ItemView& items, Index component) const {
    return visit<RowMatrix<double>>(
        [&](const auto& model) { return sca::transform(model, items, component, threads_); });
  }

  /// The map that transform() applies to encoded items, for each component.
  std::vector<detail::Embedding> embeddings() const {
    return visit<std::vector<detail::Embedding>>([](const auto& model) {
      std::vector<detail::Embedding> result;
      for (const auto& part : model.components()) result.push_back(detail::embedding_of(part));
      return result;
    });
  }

  Retrieval measure_retrieval(const ItemView& items, const Labels& labels) const {
    return visit<Retrieval>([&](const auto& model) {
      return sca::measure_retrieval(model, items, labels, usual_queries, threads_);
    });
  }

  RuntimeModel plain_model(const ItemView& items) const {
    return RuntimeModel(
        visit<AnyModel>([&](const auto& model) { return sca::plain_model(model, items); }),
        threads_);
  }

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
