#pragma once

#include <array>
#include <limits>
#include <optional>

#include "sca/similarity/local_similarity.hpp"
#include "sca/support/logistic.hpp"

namespace sca {

inline constexpr int max_components = 64;

/// Every component fails, and every gate opens, with at least this probability. Without it two
/// equal rows labelled dissimilar would have an infinite loss. Training and scoring share it.
inline constexpr double probability_floor = 1e-6;

/// Maps the noisy-OR's log-odds z to slope * z + offset. The paper's model has slope 1, offset 0.
struct Calibration {
  double slope = 1;
  double offset = 0;
  /// The log-odds level off here, if even unrelated pairs are sometimes labelled similar. A
  /// component would otherwise be spent on those pairs.
  std::optional<double> floor{};
};

namespace detail {

template <class Scalar>
Lanes<Scalar> gate_opening(const Lanes<Scalar>& logit) {
  const Lanes<Scalar> open = (quick_exp<Scalar>((-logit).min(Scalar(80))) + Scalar(1)).inverse();
  return open * Scalar(1 - probability_floor) + Scalar(probability_floor);
}

/// The noisy-OR for 16 pairs at a time: the one home of the model's formulas, for training,
/// scoring and search. Fill in each component's `distance` and `gates`, then call run().
template <class Scalar, LocalSimilarity<Scalar> Local>
class Inference {
 public:
  using Values = Lanes<Scalar>;

  /// Keeps a probability that has underflowed from becoming 0.
  static constexpr Scalar tiny = std::is_same_v<Scalar, float> ? 1e-28 : 1e-280;

  struct Component {
    Local similarity;
    Scalar reliability;
    Scalar failure;

    Values distance;
    Values gates;  ///< The product of the two items' gates.

    LocalValue<Scalar> local;  ///< At distance - shift.
    Values fires;              ///< gates * reliability * probability.
    Values silent;             ///< 1 - fires.
  };

  explicit Inference(const Calibration& calibration)
      : slope_(static_cast<Scalar>(calibration.slope)),
        offset_(static_cast<Scalar>(calibration.offset)),
        floor_(calibration.floor) {}

  void add(double bias, double reliability) {
    Component& component = components_[size_++];
    component.similarity = Local(static_cast<Scalar>(bias));
    component.reliability = static_cast<Scalar>(reliability * (1 - probability_floor));
    component.failure = static_cast<Scalar>(1 - reliability * (1 - probability_floor));
    component.gates.setOnes();
  }

  Index size() const { return size_; }
  Component& operator[](Index component) { return components_[component]; }
  const Component& operator[](Index component) const { return components_[component]; }

  SCA_KERNEL void run() {
    // When every component is in its exponential tail, moving all distances closer by `shift`
    // multiplies the odds by e^shift and nothing else. So far pairs never underflow.
    shift.setZero();
    if constexpr (has_tail) {
      Values nearest = Values::Constant(std::numeric_limits<Scalar>::max());
      for (Index k = 0; k < size_; ++k) {
        nearest = nearest.min(components_[k].distance - components_[k].similarity.tail());
      }
      shift = nearest.max(Scalar(0));
    }

    // In a loop of their own, the components' exponentials overlap in the processor. Rounding of a
    // huge distance must not carry it out of the tail.
    for (Index k = 0; k < size_; ++k) {
      Component& c = components_[k];
      c.local = c.similarity((c.distance - shift).max(before_tail(k, c.distance)));
    }

    // P1 is summed from positive terms, as 1 - P0 would cancel. P0 is kept as a product, and only
    // every fifth factor costs a logarithm: five floors multiplied still fit a float.
    Values any = Values::Constant(tiny);
    Values none_yet = Values::Ones();
    Values product = Values::Ones();
    Values logs = shift;
    for (Index k = 0, factors = 0; k < size_; ++k, ++factors) {
      Component& c = components_[k];
      const Values open = c.gates * c.reliability;
      c.fires = open * c.local.probability;
      c.silent = (Scalar(1) - c.gates) * c.reliability + c.failure + open * c.local.complement;
      any += c.fires * none_yet;
      none_yet *= c.silent;
      if (factors == 5) {
        logs += quick_log<Scalar>(product);
        product.setOnes();
        factors = 0;
      }
      product *= c.silent;
    }
    similar = any;
    raw_log_odds = quick_log<Scalar>(any / product) - logs;
  }

  /// Orders pairs as their log-odds do. A lack of `presence` draws them down towards no match.
  Values merit() const { return raw_log_odds - (Scalar(1) - presence) * lead(); }
  Values log_odds() const {
    const Values z = merit() * slope_ + offset_;
    return floor_ ? floored(z) : z;
  }

  /// The derivative of log_odds() in the floor, which they must have. It takes their value.
  Values by_floor(const Values& log_odds) const {
    return (sloping_floor(merit() * slope_ + offset_) - log_odds).exp();
  }

  /// The floor falls this slowly, so that far pairs keep their order.
  static constexpr Scalar floor_slope = 1e-4;

  /// The derivative of log_odds() in what they would be at full presence.
  Values attenuation() const {
    const Values leads = (lead() * std::numeric_limits<Scalar>::max()).min(Scalar(1));
    return Scalar(1) - (Scalar(1) - presence) * leads;
  }

  /// `distance`, or the start of the component's exponential tail if that is nearer.
  Values before_tail(Index k, const Values& distance) const {
    if constexpr (has_tail) {
      return distance.min(components_[k].similarity.tail());
    } else {
      return distance;
    }
  }

  /// The local probability, with the shift undone.
  Values probability(Index k) const { return components_[k].local.probability * (-shift).exp(); }

  /// A component's part in the similarity: the chance that it fires, over the sum of those chances.
  Values share(Index k) const {
    Values total = Values::Constant(tiny);
    for (Index other = 0; other < size_; ++other) total += components_[other].fires;
    return components_[k].fires / total;
  }

  /// P(s_k = 1 | dissimilar) and P(s_k = 1 | similar): the paper's equation 7.
  Values posterior_if_dissimilar(Index k) const {
    return probability(k) * suppressed(k) / components_[k].silent;
  }
  Values posterior_if_similar(Index k) const {
    // It fired and was heard, or it was suppressed and others made the pair similar.
    const Component& c = components_[k];
    const Values heard = c.fires / similar;
    const Values others = (Scalar(1) - heard).max(Scalar(0));
    return heard + others * posterior_if_dissimilar(k);
  }

  Values presence = Values::Ones();  ///< The product of the two items': see sca::presence().
  Values shift;         ///< Taken off every distance. It is 0 unless the pair is very far apart.
  Values similar;       ///< P1 e^shift.
  Values raw_log_odds;  ///< log(P1 / P0), before calibration.

 private:
  static constexpr bool has_tail = requires(const Local& local) { local.tail(); };

  static constexpr Scalar no_match = -12;  ///< As calibrated log-odds.

  Values sloping_floor(const Values& z) const { return z * floor_slope + Scalar(*floor_); }

  SCA_KERNEL Values floored(const Values& z) const {
    const Values floor = sloping_floor(z);
    return z.max(floor) + ((-(z - floor).abs()).max(Scalar(-80)).exp() + Scalar(1)).log();
  }

  Values lead() const { return (raw_log_odds - (no_match - offset_) / slope_).max(Scalar(0)); }

  Values suppressed(Index k) const {
    const Component& c = components_[k];
    return (Scalar(1) - c.gates) * c.reliability + c.failure;
  }

  std::array<Component, max_components> components_;
  Index size_ = 0;
  Scalar slope_;
  Scalar offset_;
  std::optional<double> floor_;
};

}  // namespace detail
}  // namespace sca
