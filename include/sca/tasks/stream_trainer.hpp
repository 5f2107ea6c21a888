#pragma once

#include <cmath>

#include "sca/model.hpp"
#include "sca/training/objective/kernels.hpp"
#include "sca/training/objective/packing.hpp"
#include "sca/training/objective/penalties.hpp"

namespace sca {

/// Trains a fitted model further on one batch of pairs at a time, for pairs that arrive as a
/// stream or do not fit in memory. It takes Adam's steps on the kernel that `fit` uses, and
/// averages them. It refers to the items, which must outlive it.
template <Metric MetricType, class Local = LogisticSimilarity<typename MetricType::Scalar>>
class StreamTrainer {
 public:
  using Model = SCAModel<MetricType, Local>;

  StreamTrainer(const Model& model, const ItemView& items, int threads = 0)
      : start_(model),
        chosen_(model.chosen()),
        kernels_(detail::thread_count(threads)),
        space_(kernels_.space_of(model, items, chosen_.scaling)),
        parameters_(kernels_.parameters_of(model, space_)),
        restraints_(detail::restraints_for(detail::penalties_of(chosen_), parameters_)),
        x_(pack(parameters_, everything)),
        average_(x_),
        mean_(Eigen::ArrayXd::Zero(x_.size())),
        square_(mean_),
        units_(step_units(parameters_)) {
    chosen_.recipe = Recipe::standard;
    chosen_.noisy = parameters_.noisy();
  }

  template <class Items>
    requires std::derived_from<Items, Eigen::PlainObjectBase<Items>>
  StreamTrainer(const Model&, Items&& temporary, int = 0) = delete;

  /// Takes one step, and returns the batch's loss before it. A batch should be a fair sample of
  /// some thousands of pairs. If this throws, the trainer is unchanged.
  double step(const Pairs& batch) {
    detail::require(batch.weight(true) + batch.weight(false) > 0, "the batch has no pairs");
    Parameters gradient = parameters_;
    const double loss =
        joint_objective(*kernels_.likelihood(space_, batch), restraints_, parameters_, gradient)
            .loss;
    const Eigen::ArrayXd by_x = pack_gradient(gradient, parameters_, everything);
    detail::require(by_x.allFinite(), "the batch's gradient overflows");

    ++steps_;
    mean_ += (by_x - mean_) / std::min(steps_, mean_window);
    square_ += (by_x.square() - square_) / std::min(steps_, square_window);
    const double rate = peak_rate * std::min(steps_ / warm_up, std::sqrt(warm_up / steps_));
    x_.array() -= rate * units_ * mean_ / (square_.sqrt() + 1e-10);
    average_ += (x_ - average_) * recency / (steps_ + recency - 1);
    unpack(x_, everything, parameters_);
    return loss;
  }

  /// The model so far: an average of the recent steps.
  Model model() const {
    Parameters average = parameters_;
    unpack(average_, everything, average);
    if (!chosen_.noisy) average.reliabilities.setOnes();
    detail::drop_features(restraints_.penalties, average);
    return Model::from_parameters(kernels_.model_of(average, space_, start_), chosen_,
                                  start_.threshold());
  }

 private:
  static constexpr auto everything = detail::Moving::everything;

  /// Adam's estimates remember this many steps. The rate rises while they settle, and then falls so
  /// that the noise dies away. The average leans on the last 1 / recency of the steps.
  static constexpr double mean_window = 10;
  static constexpr double square_window = 100;
  static constexpr double warm_up = 20;
  static constexpr double peak_rate = 0.05;
  static constexpr double recency = 8;

  /// Adam moves every number alike, so weights move in units of their own typical size.
  static Eigen::ArrayXd step_units(Parameters parameters) {
    for (Eigen::MatrixXd* weights :
         {&parameters.factors, &parameters.view_weights, &parameters.gate_weights}) {
      weights->setConstant(weights->norm() / std::sqrt(static_cast<double>(weights->size() + 1)));
    }
    parameters.biases.setOnes();
    parameters.reliabilities.setOnes();
    parameters.gate_offsets.setOnes();
    parameters.calibration = {1, 1};
    return flatten(parameters, everything);
  }

  Model start_;
  ModelOptions chosen_;
  detail::KernelsOf<MetricType, Local> kernels_;
  detail::Space space_;
  Parameters parameters_;
  detail::Restraints restraints_;
  Eigen::VectorXd x_;
  Eigen::VectorXd average_;
  Eigen::ArrayXd mean_;
  Eigen::ArrayXd square_;
  Eigen::ArrayXd units_;
  double steps_ = 0;
};

}  // namespace sca
