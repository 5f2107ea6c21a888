#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "sca/similarity/noisy_or.hpp"
#include "sca/training/kernel_likelihood.hpp"

namespace sca::detail {

/// Items in the working coordinates of a fit, and the way between a model and its Parameters there.
/// It refers to the items, and to itself, so it stays where it is made.
template <Metric MetricType, class Local>
class Workspace {
 public:
  using Model = NoisyOr<MetricType, Local>;

  /// For a new model.
  Workspace(const ItemView& items, Scaling scaling)
      : Workspace({}, scaling == Scaling::tfidf ? TfIdf::fit(items) : TfIdf(), items, scaling) {}

  /// For training `start` further.
  Workspace(const Model& start, const ItemView& items, std::optional<Scaling> scaling)
      : Workspace(start, start.tfidf(), checked(items, start),
                  start.tfidf() ? Scaling::tfidf : scaling.value_or(Scaling::standardize)) {}

  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  Scaling scaling() const { return scaling_; }
  const ItemView& items() const { return items_; }  ///< After any tf-idf.
  const Coordinates& coordinates() const { return coordinates_; }

  /// Those of the model that is trained further.
  Parameters parameters() const {
    return to_parameters(start_.components(), start_.calibration(), coordinates_);
  }

  std::unique_ptr<Likelihood> likelihood(const Pairs& pairs, int threads) const {
    check_rows(pairs, items_.rows());
    return std::make_unique<KernelLikelihood<MetricType, Local>>(items_, coordinates_, pairs,
                                                                 threads);
  }

  Model model(const Parameters& parameters) const {
    std::span<const typename Model::ComponentType> previous;
    if (start_.fitted()) previous = start_.components();
    return Model(to_components<MetricType, Local>(parameters, coordinates_, previous),
                 parameters.calibration, tfidf_);
  }

 private:
  Workspace(Model start, TfIdf tfidf, const ItemView& items, Scaling scaling)
      : start_(std::move(start)),
        tfidf_(std::move(tfidf)),
        scaling_(scaling),
        items_(tfidf_(items)),
        coordinates_(training_coordinates<typename MetricType::Scalar>(items_, scaling)) {}

  static const ItemView& checked(const ItemView& items, const Model& start) {
    check_width(items, start.features(), "the model to train further");
    return items;
  }

  Model start_;
  TfIdf tfidf_;
  Scaling scaling_;
  ItemView items_;
  Coordinates coordinates_;
};

}  // namespace sca::detail
