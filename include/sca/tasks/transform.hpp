#pragma once

#include <algorithm>
#include <vector>

#include "sca/similarity/noisy_or.hpp"

namespace sca {
namespace detail {

/// A linear map under which a metric's distance is the squared Euclidean one.
struct Embedding {
  Eigen::MatrixXd factor;
  Eigen::VectorXd scales;  ///< One a feature. Each that is not 0 adds a coordinate.

  Index size() const { return factor.rows() + scales.count(); }

  /// The vectors of items that are already encoded, one a row.
  SCA_ONCE RowMatrix<double> operator()(const ItemView& items, int threads) const {
    constexpr Index most_cells = Index{1} << 31U;
    require(items.rows() * size() <= most_cells, "the vectors would be ", items.rows(), " x ",
            size(), ", past the limit of 2^31 numbers: transform fewer items at a time");
    std::vector<Index> place(scales.size());
    for (Index j = 0, next = factor.rows(); j < scales.size(); ++j) {
      if (scales[j] != 0) place[j] = next++;
    }
    RowMatrix<double> result = RowMatrix<double>::Zero(items.rows(), size());
    parallel_ranges(items.rows(), 256, threads, [&](Index begin, Index count) SCA_FLATTEN {
      ItemView::Row cells;
      for (Index row = begin; row < begin + count; ++row) {
        items.read(row, cells);
        auto projected = Eigen::VectorXd::Map(result.data() + row * size(), factor.rows());
        for (const auto& [column, value] : cells) {
          projected += factor.col(column) * value;
          if (scales[column] != 0) result(row, place[column]) = scales[column] * value;
        }
      }
    });
    return result;
  }
};

template <class MetricType, class Local>
Embedding embedding_of(const Component<MetricType, Local>& component) {
  const MetricType& metric = component.metric();
  Embedding result{metric.factor().template cast<double>(),
                   Eigen::VectorXd::Zero(component.features())};
  if constexpr (!MetricType::has_rank) {
    result.scales = result.factor.row(0);
    result.factor.resize(0, component.features());
  } else if constexpr (ScaledMetric<MetricType>) {
    if (metric.scales().size() > 0) result.scales = metric.scales().template cast<double>();
  }
  return result;
}

}  // namespace detail

/// A vector for each item, such that the squared Euclidean distance between two is the component's
/// distance between their items. They suit any vector store. Gates are not part of them.
template <class MetricType, class Local>
RowMatrix<double> transform(const NoisyOr<MetricType, Local>& model, const ItemView& items,
                            Index component, int threads = 0) {
  detail::require(model.component(component).view_weights().empty(),
                  "this model compares the fields of a table directly, so it has no vectors");
  const ItemView encoded = model.encoder()(items);
  detail::check_width(encoded, model.features());
  return detail::embedding_of(model.component(component))(encoded, threads);
}

}  // namespace sca
