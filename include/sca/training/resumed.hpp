#pragma once

#include <vector>

#include "sca/similarity/noisy_or.hpp"
#include "sca/training/kernel_likelihood.hpp"
#include "sca/training/options.hpp"

namespace sca::detail {

/// A fitted model, taken back into the working coordinates of some items to be trained further.
/// It refers to the items, and to itself, so it stays where it is made.
template <Metric MetricType, class Local>
class Resumed {
 public:
  using Model = NoisyOr<MetricType, Local>;

  Resumed(const Model& model, const ItemView& items, std::optional<Scaling> scaling)
      : start_(model),
        scaling_(model.tfidf() ? Scaling::tfidf : scaling.value_or(Scaling::standardize)),
        items_((check_width(items, model.features()), start_.tfidf()(items))),
        coordinates_(training_coordinates<typename MetricType::Scalar>(items_, scaling_)) {}
  Resumed(const Resumed&) = delete;
  Resumed& operator=(const Resumed&) = delete;

  Scaling scaling() const { return scaling_; }

  Parameters parameters() const {
    return to_parameters(start_.components(), start_.calibration(), coordinates_);
  }

  KernelLikelihood<MetricType, Local> likelihood(const Pairs& pairs, int threads) const {
    check_rows(pairs, items_.rows());
    return {items_, coordinates_, pairs, threads};
  }

  Model model(const Parameters& parameters) const {
    return Model(to_components<MetricType, Local>(parameters, coordinates_, start_.components()),
                 parameters.calibration, start_.tfidf());
  }

 private:
  Model start_;
  Scaling scaling_;
  ItemView items_;
  Coordinates coordinates_;
};

}  // namespace sca::detail
