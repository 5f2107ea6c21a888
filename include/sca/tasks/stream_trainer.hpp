#pragma once

#include <cmath>

#include "sca/model.hpp"

namespace sca {

/// Trains a fitted model further on one batch of pairs at a time, for pairs that arrive as a
/// stream or do not fit in memory. It takes Adam's steps on the kernel that `fit` uses, and
/// averages them. It refers to the items, which must outlive it.
template <Metric MetricType, class Local = LogisticSimilarity<typename MetricType::Scalar>>
class StreamTrainer {
 public:
  using Model = SCAModel<MetricType, Local>;

  StreamTrainer(const Model& model, const ItemView& items, int threads = 0)
      : chosen_(model.chosen()),
        threads_(detail::thread_count(threads)),
        space_(model, items, chosen_.scaling),
        parameters_(space_.parameters()),
        x_(pack(parameters_, everything)),
        average_(x_),
        mean_(Eigen::ArrayXd::Zero(x_.size())),
        square_(mean_),
        units_(step_units(parameters_)) {
    chosen_.recipe = Recipe::standard;
    chosen_.noisy = parameters_.reliabilities.minCoeff() < 1;
  }

  template <class Items>
    requires std::derived_from<Items, Eigen::PlainObjectBase<Items>>
  StreamTrainer(const Model&, Items&& temporary, int = 0) = delete;

  /// Takes one step, and returns the batch's loss before it. A batch should be a fair sample of
  /// some thousands of pairs. If this throws, the trainer is unchanged.
  double step(const Pairs& batch) {
    detail::require(batch.weight(true) + batch.weight(false) > 0, "the batch has no pairs");
    detail::Parameters gradient = parameters_;
    const double loss = space_.likelihood(batch, threads_)->loss(parameters_, &gradient);
    joint_penalty(detail::penalties_of(chosen_), parameters_, &gradient);
    const Eigen::ArrayXd by_x = pack_gradient(gradient, parameters_, everything);
    detail::require(by_x.allFinite(), "the batch's gradient overflows");

    ++steps_;
    mean_ += (by_x - mean_) / std::min(steps_, 10.0);
    square_ += (by_x.square() - square_) / std::min(steps_, 100.0);
    // The rate rises while Adam's estimates settle, and then falls so that the noise dies away.
    const double rate = 0.05 * std::min(steps_ / 20, std::sqrt(20 / steps_));
    x_.array() -= rate * units_ * mean_ / (square_.sqrt() + 1e-10);
    average_ += (x_ - average_) * 8 / (steps_ + 7);
    unpack(x_, everything, parameters_);
    return loss;
  }

  /// The model so far: an average of the recent steps.
  Model model() const {
    detail::Parameters average = parameters_;
    unpack(average_, everything, average);
    if (!chosen_.noisy) average.reliabilities.setOnes();
    drop_features(detail::penalties_of(chosen_), average);
    return Model::from_parameters(space_.model(average), chosen_);
  }

 private:
  static constexpr auto everything = detail::Moving::everything;

  /// Adam moves every number alike, so weights move in units of their own typical size.
  static Eigen::ArrayXd step_units(detail::Parameters parameters) {
    for (Eigen::MatrixXd* weights : {&parameters.factors, &parameters.gate_weights}) {
      weights->setConstant(weights->norm() / std::sqrt(static_cast<double>(weights->size() + 1)));
    }
    parameters.biases.setOnes();
    parameters.reliabilities.setOnes();
    parameters.gate_offsets.setOnes();
    parameters.calibration = {1, 1};
    return flatten(parameters, everything);
  }

  ModelOptions chosen_;
  int threads_;
  detail::Workspace<MetricType, Local> space_;
  detail::Parameters parameters_;
  Eigen::VectorXd x_;
  Eigen::VectorXd average_;
  Eigen::ArrayXd mean_;
  Eigen::ArrayXd square_;
  Eigen::ArrayXd units_;
  double steps_ = 0;
};

}  // namespace sca
