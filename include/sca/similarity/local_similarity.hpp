#pragma once

#include <cmath>
#include <concepts>
#include <limits>

#include "sca/support/exponentials.hpp"

namespace sca {

/// A bias lies within plus and minus this, which keeps e^bias well inside a float.
inline constexpr double bias_limit = 40;

/// A component's opinion of 16 pairs, and its derivatives.
template <class Scalar>
struct LocalValue {
  Lanes<Scalar> probability;
  Lanes<Scalar> complement;  ///< 1 - probability, accurate where that is small.
  Lanes<Scalar> by_distance;
  Lanes<Scalar> by_bias;
};

/// Turns distances into probabilities, falling as the distance grows. It is built from a bias.
/// If the probability is proportional to e^-d past some distance, a member tail() that returns
/// that distance keeps log-odds exact where the probability itself would underflow.
template <class Type, class Scalar>
concept LocalSimilarity = std::semiregular<Type> && std::constructible_from<Type, Scalar> &&
                          requires(const Type& local, const Lanes<Scalar>& distance) {
                            { local(distance) } -> std::same_as<LocalValue<Scalar>>;
                          };

/// The paper's equation 2: p = (1 + e^b) / (e^d + e^b).
template <std::floating_point Scalar>
class LogisticSimilarity {
 public:
  LogisticSimilarity() = default;
  explicit LogisticSimilarity(Scalar bias)
      : odds_(std::exp(bias)), tail_(std::max(bias, Scalar(0)) + (is_float ? 16 : 36)) {}

  Scalar tail() const { return tail_; }

  LocalValue<Scalar> operator()(const Lanes<Scalar>& distance) const {
    const Lanes<Scalar> decay = detail::quick_exp<Scalar>(-distance);
    const Lanes<Scalar> near = decay * odds_;
    const Lanes<Scalar> far = (near + Scalar(1)).inverse();
    const Lanes<Scalar> probability = decay * (odds_ + 1) * far;
    const Lanes<Scalar> complement = one_minus(decay, distance) * far;
    return {probability, complement, -probability * far, complement * near * far};
  }

 private:
  static constexpr bool is_float = std::same_as<Scalar, float>;

  /// 1 - e^-d. Near 0 that cancels, so it fades into its series; expm1 would cost a second exp.
  static Lanes<Scalar> one_minus(const Lanes<Scalar>& decay, const Lanes<Scalar>& distance) {
    constexpr Scalar small = is_float ? 0x1p-5 : 0x1p-13;
    const Lanes<Scalar> d = distance.min(small);
    const Lanes<Scalar> series = d * (Scalar(1) - d * (Scalar(0.5) - d * Scalar(1.0 / 6)));
    const Lanes<Scalar> direct = (d * (2 / small) - Scalar(1)).max(Scalar(0));
    return series + direct * (Scalar(1) - decay - series);
  }

  Scalar odds_ = 1;
  Scalar tail_ = 0;
};

}  // namespace sca
