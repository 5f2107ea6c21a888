#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sca/data/split.hpp"
#include "sca/similarity/diagonal_metric.hpp"
#include "sca/similarity/full_metric.hpp"
#include "sca/similarity/noisy_or.hpp"
#include "sca/training/objective/kernel_likelihood.hpp"
#include "sca/training/objective/shared_likelihood.hpp"
#include "sca/training/options.hpp"
#include "sca/training/scan.hpp"

namespace sca::detail {

/// Items as a fit sees them: encoded, and in working coordinates. It refers to the caller's.
struct Space {
  Scaling scaling;
  Encoder encoder;
  ItemView items;
  Coordinates coordinates;

  /// `largest` is the greatest number that the model can hold.
  Space(const ItemView& raw, Scaling chosen, Encoder first_step, double largest)
      : scaling(chosen),
        encoder(std::move(first_step)),
        items(encoder(raw)),
        coordinates(training_coordinates(items, scaling, largest)) {
    coordinates.whole_row = encoder.whole_row();
  }

  /// For a table that is `encoded` already. Its features share one `unit`, and those that do not
  /// vary are kept, as a new category will use them.
  Space(Encoder first_step, ItemView encoded, double unit)
      : scaling(Scaling::common),
        encoder(std::move(first_step)),
        items(std::move(encoded)),
        coordinates(Eigen::VectorXd::Zero(items.cols()),
                    Eigen::VectorXd::Constant(items.cols(), unit)) {}
};

/// What a type of model can hold.
struct Abilities {
  bool has_rank;     ///< Whether the factor is a matrix.
  bool has_weights;  ///< Whether it can hold a weight for each feature.
  bool quadratic;    ///< Whether a distance is (u - v)' M (u - v), as the built-in ones are.
  double largest;    ///< The greatest number.
};

/// All that fitting needs of a model's type. Behind it, the rest of a fit is compiled only once.
class Kernels : public Abilities {
 public:
  explicit Kernels(const Abilities& abilities) : Abilities(abilities) {}
  virtual ~Kernels() = default;

  /// `options` with what `parameters` show filled in.
  ModelOptions with_shape_of(const Parameters& parameters, ModelOptions options) const {
    options.components = parameters.components();
    options.rank = !has_rank ? 1 : parameters.diagonal ? 0 : parameters.rank();
    options.gates = parameters.gated();
    options.noisy = parameters.noisy();
    return options;
  }

  virtual std::unique_ptr<Likelihood> likelihood(const Space& space,
                                                 const Judgements& judgements) const = 0;

  /// The log-odds between two lists of rows.
  virtual Scan scan(const Space& space, const Parameters& parameters, const Rows& anchors,
                    const Rows& pool) const = 0;
};

/// The kernels of one type of model, and the way between such a model and its Parameters.
template <Metric MetricType, class Local>
class KernelsOf final : public Kernels {
 public:
  using Model = NoisyOr<MetricType, Local>;
  using Scalar = typename MetricType::Scalar;

  explicit KernelsOf(int threads, Team* team = nullptr)
      : Kernels({.has_rank = MetricType::has_rank,
                 .has_weights = !MetricType::has_rank || ScaledMetric<MetricType>,
                 .quadratic = std::same_as<MetricType, FullMetric<Scalar>> ||
                              std::same_as<MetricType, DiagonalMetric<Scalar>>,
                 .largest = std::numeric_limits<Scalar>::max()}),
        threads_(threads),
        team_(team) {}

  SCA_ONCE std::unique_ptr<Likelihood> likelihood(const Space& space,
                                                  const Judgements& judgements) const override {
    check_rows(pairs_of(judgements), space.items.rows());
    const auto make = [this, &space](const Judgements& some) -> std::unique_ptr<Likelihood> {
      return std::make_unique<KernelLikelihood<MetricType, Local>>(space.items, space.coordinates,
                                                                   some, threads_);
    };
    if (!team_ || pairs_of(judgements).size() < team_->size() * SharedLikelihood::least_pairs) {
      return make(judgements);
    }
    return std::make_unique<SharedLikelihood>(judgements, make, *team_);
  }

  SCA_ONCE Scan scan(const Space& space, const Parameters& parameters, const Rows& anchors,
                     const Rows& pool) const override {
    return model_scan(Scorer<MetricType, Local>(parameters, space.coordinates,
                                                space.items.select(pool), threads_),
                      space.items.select(anchors));
  }

  /// The space in which to train `model` further.
  SCA_ONCE Space space_of(const Model& model, const ItemView& items,
                          std::optional<Scaling> scaling) const {
    require(!model.encoder().schema(), "a model of a table is trained further only by fit");
    check_width(items, model.features(), "the model to train further");
    const Scaling encoded = model.tfidf() ? Scaling::tfidf : Scaling::cosine;
    return {items, model.encoder() ? encoded : scaling.value_or(Scaling::standardize),
            model.encoder(), largest};
  }

  /// Each component's share of the similar ones among `pairs`, from a sample of them.
  SCA_ONCE Eigen::VectorXd shares(const Space& space, const Parameters& parameters,
                                  const Pairs& pairs) const {
    constexpr Index enough = 4000;
    Rows rows;
    Pairs similar;
    for (const Pair& pair : thin(pairs, 2 * enough)) {
      if (!pair.similar) continue;
      similar.add(std::ssize(rows), std::ssize(rows) + 1, true, pair.weight);
      rows.insert(rows.end(), {pair.first, pair.second});
    }
    Eigen::MatrixXd each(similar.size(), parameters.components());
    Scorer<MetricType, Local>(parameters, space.coordinates, space.items.select(rows), threads_)
        .score(similar, [&](const auto& block, Index begin, Index count) {
          for (Index k = 0; k < block.size(); ++k) {
            const auto share = block.share(k);
            for (Index i = 0; i < count; ++i)
              each(begin + i, k) = share[i] * similar[begin + i].weight;
          }
        });
    return each.colwise().sum() / std::max(similar.weight(true), least_weight);
  }

  SCA_ONCE static Parameters parameters_of(const Model& model, const Space& space) {
    return to_parameters(model.components(), model.calibration(), space.coordinates);
  }

  /// Features that do not vary in `space` keep their weights in `previous`, if that is fitted.
  SCA_ONCE static Model model_of(const Parameters& parameters, const Space& space,
                                 const Model& previous = {}) {
    std::span<const typename Model::ComponentType> components;
    if (previous.fitted()) components = previous.components();
    return Model(to_components<MetricType, Local>(parameters, space.coordinates, components),
                 parameters.calibration, space.encoder);
  }

 private:
  int threads_;
  Team* team_;
};

}  // namespace sca::detail
