#include "loaded_model.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <variant>

#include "sca/io/model_file.hpp"

namespace sca::cli {
namespace {

template <class MetricType>
class TypedModel final : public LoadedModel {
 public:
  TypedModel(SCAModel<MetricType> model, int threads)
      : model_(std::move(model)), threads_(threads) {
    features = model_.features();
    for (const auto& component : model_.components()) {
      rank = std::max(rank, component.projection().rows());
      reliabilities.push_back(component.reliability());
    }
    tfidf = model_.tfidf();
    diagonal = !MetricType::has_rank;
    gated = model_.gated();
    single_precision = std::same_as<typename MetricType::Scalar, float>;
  }

  Eigen::VectorXd log_odds(const ItemView& items, const Edges& edges) const override {
    return model_.log_odds(items, edges, threads_).template cast<double>();
  }

  Eigen::MatrixXd signatures(const ItemView& items, const Edges& edges) const override {
    return sca::signatures(model_, items, edges, threads_);
  }

  Eigen::VectorXd shares(const ItemView& items, const Pairs& pairs) const override {
    return component_shares(model_, items, pairs, threads_);
  }

  std::vector<std::vector<FeatureImportance>> top_features(const ItemView& items,
                                                           Index count) const override {
    return sca::top_features(model_, items, count);
  }

  std::vector<Prediction> classify(const ItemView& items, const Labels& labels,
                                   const ItemView& queries) const override {
    constexpr int matches = 5;
    return Classifier<MetricType>(model_, items, labels, matches, threads_).predict(queries);
  }

  Hits search(const ItemView& items, const ItemView* queries,
              const SearchOptions& options) const override {
    const SearchIndex<MetricType> index(model_, items, threads_);
    if (queries) return index.search(*queries, options);
    std::vector<Index> rows(items.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return index.neighbors(rows, options);
  }

  Eigen::MatrixXd factor(Index component, const std::vector<Index>& columns) const override {
    const auto& whole = model_.component(component).projection();
    return whole(Eigen::indexing::all, columns).template cast<double>();
  }

 private:
  SCAModel<MetricType> model_;
  int threads_;
};

}  // namespace

std::unique_ptr<LoadedModel> LoadedModel::load(const std::string& path, int threads) {
  io::SavedModel<> saved = io::load_model(path);
  const auto wrap = [&]<class Type>(SCAModel<Type>& model) -> std::unique_ptr<LoadedModel> {
    return std::make_unique<TypedModel<Type>>(std::move(model), threads);
  };
  auto loaded = std::visit(wrap, saved.model);
  loaded->notes = std::move(saved.notes);
  return loaded;
}

}  // namespace sca::cli
