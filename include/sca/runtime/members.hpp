#pragma once

// The members of RuntimeModel that compile a task for each type of model. sca/runtime_model.hpp
// includes this, unless sca::precompiled is linked.

#include <algorithm>
#include <concepts>
#include <optional>
#include <vector>

#include "sca/runtime_model.hpp"
#include "sca/support/shared.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace sca {

SCA_SHARED RuntimeModel::Shape RuntimeModel::shape() const {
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

SCA_SHARED Eigen::VectorXd RuntimeModel::log_odds(const ItemView& items, const Edges& edges) const {
  return visit<Eigen::VectorXd>([&](const auto& model) -> Eigen::VectorXd {
    return model.log_odds(items, edges, threads_).template cast<double>();
  });
}

SCA_SHARED Eigen::MatrixXd RuntimeModel::signatures(const ItemView& items,
                                                    const Edges& edges) const {
  return visit<Eigen::MatrixXd>(
      [&](const auto& model) { return sca::signatures(model, items, edges, threads_); });
}

SCA_SHARED RuntimeClassifier RuntimeModel::classifier(const ItemView& items, const Labels& labels,
                                                      std::optional<int> matches) const {
  return visit<RuntimeClassifier>([&](const auto& model) {
    return RuntimeClassifier(Classifier(model, items, labels, matches, threads_));
  });
}

SCA_SHARED RuntimeIndex RuntimeModel::search_index(const ItemView& items) const {
  return visit<RuntimeIndex>(
      [&](const auto& model) { return RuntimeIndex(SearchIndex(model, items, threads_)); });
}

SCA_SHARED RowMatrix<double> RuntimeModel::transform(const ItemView& items, Index component) const {
  return visit<RowMatrix<double>>(
      [&](const auto& model) { return sca::transform(model, items, component, threads_); });
}

SCA_SHARED std::vector<detail::Embedding> RuntimeModel::embeddings() const {
  return visit<std::vector<detail::Embedding>>([](const auto& model) {
    std::vector<detail::Embedding> result;
    for (const auto& part : model.components()) result.push_back(detail::embedding_of(part));
    return result;
  });
}

SCA_SHARED Retrieval RuntimeModel::measure_retrieval(const ItemView& items,
                                                     const Labels& labels) const {
  return visit<Retrieval>([&](const auto& model) {
    return sca::measure_retrieval(model, items, labels, usual_queries, threads_);
  });
}

SCA_SHARED Explainer RuntimeModel::explainer(const ItemView& items,
                                             const std::vector<std::string>& names,
                                             const Eigen::MatrixXd& usual) const {
  return visit<Explainer>(
      [&](const auto& model) { return Explainer(model, items, names, usual, threads_); });
}

SCA_SHARED RuntimeModel RuntimeModel::plain_model(const ItemView& items) const {
  return RuntimeModel(
      visit<AnyModel>([&](const auto& model) { return sca::plain_model(model, items); }), threads_);
}

}  // namespace sca
// NOLINTEND(misc-definitions-in-headers)
